"""What a machine's dashboard shows, in the reader's language. The API gives the same."""

from typing import Annotated, Any, Literal, Self

from django.utils.translation import gettext
from pydantic import BaseModel, Field, model_validator

from games.logs.run_kinds.replay_display import worded
from games.machines.sources import Source
from server_sim.errors import InputError, RefusedError
from server_sim.i18n import phrase as _
from server_sim.machines import UserLoad, episodes, users, users_in
from server_sim.machines.advice import Job, Room, advice_for
from server_sim.machines.plots import Plots, plots_of
from server_sim.schema import Number, Schema
from server_sim.traces.advice.summary import own_rule_in_words
from server_sim.traces.usage import DAY, HOUR

MOST_EPISODES = 50
SHORTEST_SPAN, LONGEST_SPAN = 10, 1000 * DAY

_Time = Annotated[Number, Field(ge=0, le=1e10)]


class Span(Schema):
    """The `seconds` up to `end`, which is in seconds since 1970. With no end, up to now."""

    seconds: Annotated[Number, Field(ge=SHORTEST_SPAN, le=LONGEST_SPAN)] = HOUR
    end: _Time | None = None

    @model_validator(mode="after")
    def _is_after_1970(self) -> Self:
        if self.end is not None and self.end < self.seconds + DAY:
            raise InputError.because(_("must be in seconds since 1970"), "end")
        return self

    def ends(self, now: float) -> tuple[float, float]:
        end = min(self.end or now, now)
        return end - self.seconds, end


class Load(BaseModel):
    headline: str
    notes: list[str]
    cores: int
    memory_gb: float
    available_gb: float
    gpus: int
    users: list[UserLoad]


class Now(BaseModel):
    """A machine that is `new` has sent nothing yet. Only one that is `live` has a `load`."""

    status: Literal["new", "live", "silent"]
    time: float
    sampled_until: float | None
    load: Load | None = None


class EpisodeOut(BaseModel):
    kind: episodes.Kind
    start: float
    end: float
    what: str
    why: str


class ChangeOut(BaseModel):
    time: float
    rule: str


class Past(BaseModel):
    """`episodes` are the latest of `episode_count`. Times are seconds since 1970."""

    plots: Plots
    episodes: list[EpisodeOut]
    episode_count: int
    changes: list[ChangeOut]


def now_of(source: Source) -> Now:
    if (sample := source.latest()) is None:
        return Now(status="new", time=source.now, sampled_until=None)
    if source.is_silent:
        return Now(status="silent", time=source.now, sampled_until=source.sampled_until)
    load = Load(
        headline=users.headline(sample).render(gettext),
        notes=worded(users.notes_on(sample)),
        **sample.model_dump(include={"cores", "memory_gb", "available_gb", "gpus"}),
        users=users_in(sample.renamed(source.names)),
    )
    return Now(status="live", time=source.now, sampled_until=source.sampled_until, load=load)


def past_of(source: Source, span: Span) -> Past:
    start, end = span.ends(source.now)
    found, count = source.episodes(start, end, MOST_EPISODES)
    history, _step = source.history(start, end)
    names = source.names
    plots = plots_of(history, list(names.values()), start, end)
    # The next sample is on its way, so the time since the last is no silence.
    if not source.is_silent:
        plots.silences = [each for each in plots.silences if each[0] < source.sampled_until - 1]
    return Past(
        plots=plots,
        episodes=[
            EpisodeOut(
                **each.model_dump(include={"kind", "start", "end"}),
                what=episodes.what_happened(each, names).render(gettext),
                why=" ".join(worded(episodes.why(each, names))),
            )
            for each in found
        ],
        episode_count=count,
        changes=[
            ChangeOut(time=time, rule=own_rule_in_words(rule).render(gettext))
            for day, rule in source.changes()
            if start <= (time := source.start_of(day)) <= end
        ],
    )


def advice_on(source: Source, job: Job) -> dict[str, Any]:
    if (sample := source.latest()) is None or source.is_silent:
        cause = _("The machine is silent, so its load is not known and there can be no advice.")
        raise RefusedError("silent", cause)
    return advice_for(job, Room.for_a_newcomer(sample)).in_words(gettext)

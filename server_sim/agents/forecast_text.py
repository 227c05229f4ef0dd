"""A move with its forecasts, in words. It says what a room's hints put on a student's screen."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from server_sim import quantities
from server_sim.agents.text import move_in_words
from server_sim.i18n import Phrase, listed, numeral
from server_sim.i18n import phrase as _
from server_sim.play.choices import Choice, Role
from server_sim.play.previews import always_needs
from server_sim.play.rules import Rules

Forecast = Mapping[str, Any]

# Fewer cores than this, lost to swapping, are not worth a word.
NOTICEABLE_CORES = 0.05


def option_in_words(
    rules: Rules, role: Role, move: Choice, forecasts: Sequence[Forecast]
) -> Phrase:
    """The `forecasts` are as `as_hinted` gives them."""
    words = move_in_words(rules, move)
    # The first forecast of A and LA is for a B with no job.
    possible = forecasts[1:] if always_needs(rules) and role != Role.B else forecasts
    if notes := list(_notes(role, possible)) if possible else None:
        return _("%(move)s (%(forecast)s)", move=words, forecast=listed(notes))
    return words


def _notes(role: Role, forecasts: Sequence[Forecast]) -> Iterator[Phrase]:
    def jobs_of(seat: str) -> list[Forecast]:
        return [each["jobs"][seat] for each in forecasts]

    if role == Role.LA:
        for seat in (Role.A, Role.B):
            if cores := _cores(jobs_of(seat)):
                yield _("%(seat)s gets %(cores)s", seat=seat, cores=cores)
    elif any(job.get("is_turned_away") for job in jobs_of(role)):
        yield _("the queue turns your job away")
    elif longest := max(job.get("wait", 0) for job in jobs_of(role)):
        yield _("you may wait %(ticks)s", ticks=quantities.ticks(longest))
    elif cores := _cores(jobs_of(role)):
        yield _("you get %(cores)s", cores=cores)
    if role == Role.A and (longest := max(job.get("wait", 0) for job in jobs_of(Role.B))):
        yield _("B may wait %(ticks)s", ticks=quantities.ticks(longest))
    if role == Role.B and forecasts[0].get("heavy_ends_early"):
        yield _("A finishes first and frees its cores")
    if any(each.get("lost_cores", 0) > NOTICEABLE_CORES for each in forecasts):
        yield _("the memory may overflow")
    if any(role in each.get("penalised", ()) for each in forecasts):
        yield _("you risk a penalty")
    if points := [each["points"] for each in forecasts if "points" in each]:
        yield _("you score %(points)s", points=_range(points, quantities.points))


def _cores(jobs: Sequence[Forecast]) -> Phrase | None:
    cores = [job.get("cores", 0) for job in jobs if job.get("workers")]
    return _range(cores, quantities.cores) if any(cores) else None


def _range(values: Sequence[float], with_noun: Callable[[float, int], Phrase]) -> Phrase:
    low, high = min(values), max(values)
    if numeral(low) == numeral(high):
        return with_noun(high, 2)
    return _("%(low)s to %(high)s", low=numeral(low), high=with_noun(high, 2))

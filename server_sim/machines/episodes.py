"""The times when someone was starved of cores or memory ran out, and who caused them."""

from collections.abc import Iterator, Mapping
from typing import Literal

from pydantic import BaseModel

from server_sim import quantities
from server_sim.i18n import Phrase, listed, numeral, percent
from server_sim.i18n import phrase as _
from server_sim.machines.sample import Sample
from server_sim.machines.shares import Claim, cores_by_user
from server_sim.machines.users import gigabytes

# A user is starved with less than this of what an equal split among the users would give.
STARVED_BELOW = 0.5
LEAST_CORES_WANTED = 0.5
# Memory has run out when less than this share of it is free.
LEAST_FREE_MEMORY = 0.03
# Troubles with a shorter pause between them are one episode.
LONGEST_PAUSE = 120
# A shorter episode is not listed, unless a process was killed.
LEAST_SECONDS = 60
MOST_NAMED = 3

Kind = Literal["starved", "memory"]


class Victim(BaseModel):
    """The core-seconds that a user got while starved, and those of an equal share."""

    got: float = 0
    due: float = 0


class Cause(BaseModel):
    """`amount` is the core-seconds beyond an equal share, or else the most GB that were held."""

    amount: float = 0
    workers: float = 0
    nice: int = 0


class Episode(BaseModel):
    """`seconds` is how much of the time from `start` to `end` had the trouble."""

    version: Literal[1] = 1
    kind: Kind
    start: float
    end: float
    seconds: float
    cores: int
    memory_gb: float
    victims: dict[str, Victim] = {}
    causes: dict[str, Cause] = {}
    oom_kills: int = 0
    # False if a process was killed while the machine had memory to spare.
    was_full: bool = True

    @property
    def is_listed(self) -> bool:
        return self.seconds >= LEAST_SECONDS or self.oom_kills > 0

    def joined(self, later: "Episode") -> "Episode | None":
        """The two as one, if the later follows closely."""
        if not self.start <= later.start <= self.end + LONGEST_PAUSE:
            return None
        both = self.model_copy(deep=True)
        both.end, both.seconds = max(self.end, later.end), self.seconds + later.seconds
        both.oom_kills += later.oom_kills
        both.was_full |= later.was_full
        for name, victim in later.victims.items():
            own = both.victims.setdefault(name, Victim())
            own.got, own.due = own.got + victim.got, own.due + victim.due
        for name, cause in later.causes.items():
            earlier = both.causes.get(name, Cause())
            amounts = earlier.amount, cause.amount
            amount = sum(amounts) if self.kind == "starved" else max(amounts)
            widest = max(earlier, cause, key=lambda each: each.workers)
            both.causes[name] = widest.model_copy(update={"amount": amount})
        return both


def troubles_in(sample: Sample, end: float, previous: Sample | None) -> Iterator[Episode]:
    """Each as an episode of this one sample, which ended at `end`."""
    victims, causes = _starvation(sample) if sample.is_full else ({}, {})
    whole = {"start": end - sample.seconds, "end": end, "seconds": sample.seconds}
    whole |= {"cores": sample.cores, "memory_gb": sample.memory_gb}
    if victims and causes:
        yield Episode.model_validate(
            whole | {"kind": "starved", "victims": victims, "causes": causes}
        )
    if _is_out_of_memory(sample) or sample.oom_kills:
        # A process that was killed holds nothing any more, so the sample before it is asked too.
        both = [sample, previous] if previous and sample.oom_kills else [sample]
        held = sorted((each for own in both for each in _holders(own)), key=lambda e: e[1].amount)
        found = {
            "kind": "memory",
            "causes": dict(held[-MOST_NAMED:]),
            "oom_kills": sample.oom_kills,
        }
        yield Episode.model_validate(
            whole | found | {"was_full": any(map(_is_out_of_memory, both))}
        )


def _is_out_of_memory(sample: Sample) -> bool:
    return sample.available_gb < LEAST_FREE_MEMORY * sample.memory_gb


def _holders(sample: Sample) -> Iterator[tuple[str, Cause]]:
    for name, uses in sample.by_user().items():
        workers = sum(use.workers for use in uses)
        yield name, Cause(amount=sum(use.memory_gb for use in uses), workers=workers)


def _starvation(sample: Sample) -> tuple[dict[str, Victim], dict[str, Cause]]:
    """Workers at a nice above 0 have agreed to give way, so they are never starved."""
    claims = [Claim(use.user, None, 0, use.workers, use.wanted_cores) for use in sample.uses]
    # The cores that were used, since the host of a virtual machine may have kept some.
    used = sum(use.cores for use in sample.uses)
    equal = cores_by_user(used, [claim for claim in claims if claim.workers], "users")
    victims, causes = {}, {}
    for name, uses in sample.by_user().items():
        got = sum(use.cores for use in uses)
        wanted = sum(use.wanted_cores for use in uses if use.nice <= 0)
        due = min(wanted, equal.get(name, 0))
        if wanted >= LEAST_CORES_WANTED and got < STARVED_BELOW * due:
            victims[name] = Victim(got=got * sample.seconds, due=due * sample.seconds)
        elif (excess := got - equal.get(name, 0)) > 0.01:
            widest = max(uses, key=lambda use: use.cores)
            workers = sum(use.workers for use in uses)
            causes[name] = Cause(amount=excess * sample.seconds, workers=workers, nice=widest.nice)
    return victims, causes


def what_happened(episode: Episode, names: Mapping[str, str]) -> Phrase:
    """`names` has what each user is to be called."""
    if episode.kind == "memory":
        return _memory_in_words(episode)
    victims = episode.victims
    worst = sorted(victims, key=lambda name: victims[name].got - victims[name].due)
    who: list[object] = [names[name] for name in worst[:MOST_NAMED]]
    if rest := worst[MOST_NAMED:]:
        who.append(_("%(count)s more", count=numeral(len(rest))))
    got, due = (sum(getattr(each, key) for each in victims.values()) for key in ("got", "due"))
    return _(
        "%(who)s got only %(share)s of an equal share of the cores.",
        who=listed(who),
        share=percent(got / due),
    )


def _memory_in_words(episode: Episode) -> Phrase:
    count = numeral(episode.oom_kills)
    if not episode.oom_kills:
        return _("Memory ran out.")
    if episode.was_full:
        return _("Memory ran out. Processes that the kernel killed: %(count)s.", count=count)
    return _(
        "Processes killed for lack of memory: %(count)s. No sample shows the machine full, so "
        "they grew very fast or met a limit of their own.",
        count=count,
    )


def why(episode: Episode, names: Mapping[str, str]) -> Iterator[Phrase]:
    if not episode.was_full:
        return
    causes = sorted(episode.causes.items(), key=lambda each: -each[1].amount)
    for name, cause in causes[:MOST_NAMED]:
        if cause.amount < causes[0][1].amount / 3:
            break
        if episode.kind == "starved":
            yield _(
                "%(who)s ran up to %(workers)s at nice %(nice)s, on %(cores)s.",
                who=names[name],
                workers=quantities.workers(max(1, cause.workers)),
                nice=cause.nice,
                cores=quantities.cores(episode.cores),
            )
        else:
            yield _(
                "%(who)s held up to %(held)s of the %(size)s GB.",
                who=names[name],
                held=gigabytes(cause.amount),
                size=gigabytes(episode.memory_gb),
            )

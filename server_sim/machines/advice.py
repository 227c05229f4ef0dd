"""How many workers to start on a shared machine, and at what nice.

The advice is to take what an equal split among the users would give: all the idle cores, or an
equal share if that is more. On idle cores the job runs at a higher nice, which costs it nothing
now and gives way to whoever comes later.
"""

import math
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import BaseModel, Field

from server_sim import quantities
from server_sim.errors import InputError
from server_sim.i18n import Phrase, Sentence, Translate, numeral, percent
from server_sim.i18n import phrase as _
from server_sim.machines.sample import Hiding, Sample, Sharing
from server_sim.machines.shares import Claim, claims_in, cores_by_user, divide
from server_sim.machines.users import HIDING_IN_WORDS, SHARING_IN_WORDS, gigabytes
from server_sim.schema import About, Number, Schema

POLITE_NICE = 10
# The higher nice is advised if it leaves the job this much of its speed.
LEAST_SPEED_WHEN_POLITE = 0.9
# The rest of the free memory is left for the others' jobs to grow into.
MEMORY_TAKEN = 0.9
# A user on fewer cores has no job that could be delayed.
LEAST_CORES_OF_A_JOB = 0.25


class Job(Schema):
    core_hours: Annotated[
        Number,
        Field(ge=0.001, le=1e7),
        About(_("Hours on one core"), _("How long the whole job would take with one worker.")),
    ]
    worker_memory_gb: Annotated[
        Number,
        Field(ge=0, le=1e6),
        About(_("GB for each worker"), _("Leave it empty if they need very little.")),
    ] = 0


@dataclass(frozen=True)
class Room:
    """The cores and memory that a new job could have, who wants them now, and who is asking."""

    cores: int
    available_gb: float
    sharing: Sharing
    claims: Sequence[Claim]
    hiding: Hiding | None = None
    user: str = ""
    login: Hashable = None
    nice: int = 0
    quota: float = math.inf
    # The asker's workers that already share that quota.
    workers_in_quota: float = 0
    has_hyperthreads: bool = False
    limits: Sequence[Phrase] = ()

    @classmethod
    def for_a_newcomer(cls, sample: Sample) -> "Room":
        unknown = _("You have nothing running there yet, and no limits of your own.")
        return cls(
            cores=sample.cores,
            available_gb=sample.available_gb,
            sharing=sample.sharing,
            claims=claims_in(sample),
            hiding=sample.hiding,
            limits=[unknown],
        )

    @property
    def own_cores(self) -> float:
        return sum(claim.most for claim in self.claims if claim.user == self.user)

    def claim(self, workers: int, nice: int) -> Claim:
        most = workers * min(1, self.quota / (workers + self.workers_in_quota))
        return Claim(self.user, self.login, nice, workers, most)


class Choice(BaseModel):
    """One way to run a job.

    Attributes:
        workers: The processes or threads to start.
        nice: Their nice value.
        minutes: How long the job would take.
        delay_minutes: How much later the other users' jobs would end, added up over the users.
        others_speed: The share of their present speed that the others would keep meanwhile.
    """

    workers: int
    nice: int
    minutes: float
    delay_minutes: float
    others_speed: float


class WorkerAdvice(Choice):
    """The advised `Choice`, and how to follow it.

    Attributes:
        command: The line to run, for a job whose workers are processes.
        settings: The same count of workers, as each tool takes it.
        greedy: The choice with a worker for every core and no nice, if that has more workers.
        summary: The advice in a sentence or two.
        reason: Why it is this many workers.
        assumptions: What the advice takes for granted.
    """

    command: str
    settings: dict[str, str]
    greedy: Choice | None
    summary: list[Sentence]
    reason: Sentence
    assumptions: list[Sentence]

    def in_words(self, translate: Translate = str) -> dict[str, Any]:
        """Returns it as plain data, with its sentences as text. `translate` is like gettext."""
        return self.model_dump() | {
            "summary": " ".join(each.render(translate) for each in self.summary),
            "reason": self.reason.render(translate),
            "assumptions": [each.render(translate) for each in self.assumptions],
        }


def advice_for(job: Job, room: Room, command: str = "YOUR_COMMAND") -> WorkerAdvice:
    fitting = _fitting_in_memory(job, room)
    allowed = max(1, math.floor(min(room.cores, room.quota - room.own_cores) + 0.25))
    # Rounded, so that the little that daemons take does not cost a whole worker.
    fair = max(1, min(allowed, math.floor(_fair_share(room) + 0.5)))
    workers = min(fair, fitting)
    choice = predict(job, room, workers, room.nice)
    if room.sharing == "workers" and room.nice < POLITE_NICE:
        polite = predict(job, room, workers, POLITE_NICE)
        choice = polite if polite.minutes * LEAST_SPEED_WHEN_POLITE <= choice.minutes else choice
    most = min(allowed, fitting)
    greedy = predict(job, room, most, room.nice) if most > workers else None
    niced = f"nice -n {choice.nice - room.nice} {command}" if choice.nice > room.nice else command
    return WorkerAdvice(
        **dict(choice),
        command=f"MC_CORES={workers} LOKY_MAX_CPU_COUNT={workers} OMP_NUM_THREADS=1 {niced}",
        settings={
            "R parallel": f"options(mc.cores = {workers})",
            "R future": f"plan(multisession, workers = {workers})",
            "joblib": f"Parallel(n_jobs={workers})",
            "OpenMP": f"OMP_NUM_THREADS={workers} {niced}",
        },
        greedy=greedy,
        summary=list(_summary(choice, greedy)),
        reason=_reason(job, room, choice, fair, allowed),
        assumptions=list(_assumptions(job, room)),
    )


def predict(job: Job, room: Room, workers: int, nice: int) -> Choice:
    claims = [*room.claims, room.claim(workers, nice)]
    minutes = 60 * job.core_hours / divide(room.cores, claims, room.sharing)[-1]
    before, after = (cores_by_user(room.cores, own, room.sharing) for own in (claims[:-1], claims))
    others = [u for u, cores in before.items() if u != room.user and cores >= LEAST_CORES_OF_A_JOB]
    return Choice(
        workers=workers,
        nice=nice,
        minutes=minutes,
        delay_minutes=minutes * sum(max(0, 1 - after[user] / before[user]) for user in others),
        others_speed=sum(after[u] for u in others) / sum(before[u] for u in others)
        if others
        else 1,
    )


def _fitting_in_memory(job: Job, room: Room) -> int:
    if job.worker_memory_gb > room.available_gb:
        cause = _(
            "not even one worker fits, since only %(free)s GB of memory is free now",
            free=numeral(room.available_gb, 2),
        )
        raise InputError.because(cause, "worker_memory_gb")
    if job.worker_memory_gb * room.cores <= MEMORY_TAKEN * room.available_gb:
        return room.cores
    return max(1, math.floor(MEMORY_TAKEN * room.available_gb / job.worker_memory_gb))


def _fair_share(room: Room) -> float:
    """The cores that an equal split among the users leaves for more of the asker's workers."""
    claims = [*room.claims, Claim(room.user, room.login, 0, room.cores, room.cores)]
    return cores_by_user(room.cores, claims, "users")[room.user] - room.own_cores


def _summary(choice: Choice, greedy: Choice | None) -> Iterator[Phrase]:
    values = {
        "workers": quantities.workers(choice.workers),
        "time": quantities.duration(choice.minutes),
    }
    if choice.nice:
        yield _("Use %(workers)s at nice %(nice)s: about %(time)s.", nice=choice.nice, **values)
    else:
        yield _("Use %(workers)s: about %(time)s.", **values)
    if greedy is None:
        return
    saved, cost = choice.minutes - greedy.minutes, greedy.delay_minutes - choice.delay_minutes
    gain = {"count": numeral(greedy.workers), "saved": quantities.duration(saved)}
    if saved < 0.01 * choice.minutes:
        yield _("With %(count)s you would finish no sooner.", count=gain["count"])
    elif cost >= 0.1 * saved:
        yield _(
            "With %(count)s you would save %(saved)s, and cost the others %(cost)s.",
            cost=quantities.duration(cost),
            **gain,
        )
    elif greedy.others_speed < choice.others_speed - 0.005:
        # On a full machine the job takes the same core-hours from the others, however fast it runs.
        yield _(
            "With %(count)s you would save %(saved)s, but slow the others by %(greedy)s instead "
            "of %(advised)s.",
            greedy=percent(1 - greedy.others_speed),
            advised=percent(1 - choice.others_speed),
            **gain,
        )
    else:
        yield _("With %(count)s you would save %(saved)s, and slow your own other jobs.", **gain)


def _reason(job: Job, room: Room, choice: Choice, fair: int, allowed: int) -> Phrase:
    workers, cores = choice.workers, 60 * job.core_hours / choice.minutes
    idle = room.cores - sum(claim.most for claim in room.claims)
    if workers < fair:
        free = gigabytes(room.available_gb)
        return _("No more workers fit safely in the %(free)s GB of memory that is free.", free=free)
    if workers <= idle + 0.5:
        if workers == allowed < room.cores:
            return _("That is all the cores that your limit leaves you.")
        return _("That takes the cores that are idle now.")
    if room.own_cores >= 0.5:
        return _("Too few cores are idle, and what you run already counts towards your share.")
    if cores < 0.8 * min(workers, _fair_share(room)):
        return _(
            "Too few cores are idle, so that is your equal share. You would get only %(cores)s, "
            "since this machine gives more to whoever starts more workers or sessions.",
            cores=quantities.cores(cores),
        )
    return _("Too few cores are idle, so that is your equal share beside the other users.")


def _assumptions(job: Job, room: Room) -> Iterator[Phrase]:
    yield _("The others keep running what they run now, and nobody else starts a job.")
    yield _("Your job divides evenly among its workers, and does not wait for a disk.")
    if not job.worker_memory_gb:
        yield _("Your workers need next to no memory, since you did not say how much.")
    yield SHARING_IN_WORDS[room.sharing]
    yield from room.limits
    if room.hiding:
        yield HIDING_IN_WORDS[room.hiding]
        yield _("Whoever is hidden counts as one user, at nice 0.")
    if room.has_hyperthreads:
        yield _("Each hyperthread counts as a core, so a full machine is slower than predicted.")

from collections.abc import Sequence
from functools import reduce
from math import inf
from typing import Annotated, Literal

from server_sim import quantities
from server_sim.engine import records
from server_sim.engine.limits import Limits, QueueRules
from server_sim.engine.spec import Actor, Cores, Gpus, Scheduler, Server, Span
from server_sim.i18n import Phrase
from server_sim.i18n import phrase as _
from server_sim.policies.base import ForEveryone, Policy
from server_sim.policies.cap_with_requests import CapWithRequests
from server_sim.policies.fair_share import FairShare
from server_sim.policies.forced_nice import ForcedNice
from server_sim.schema import About, Keyword

# Slurm's default for PriorityDecayHalfLife, with a tick for a second.
WEEK = 7 * 24 * 3600

_ORDERS = {
    "arrival": records.BY_ARRIVAL,
    "fair_share": records.BY_FAIR_SHARE,
    "shortest": records.BY_SHORTEST_REQUEST,
}
_ORDERS_IN_WORDS = {
    "arrival": _("Jobs wait for free cores, in order of arrival."),
    "fair_share": _("Jobs wait for free cores, and the user who has used least goes first."),
    "shortest": _("Jobs wait for free cores, and the shortest request goes first."),
}


class BatchQueue(Policy):
    """Makes each job wait until it can have a core for each worker, and its memory, as Slurm does.

    A job then runs undisturbed. The queue plans with each job's `requested_time`.

    Attributes:
        backfill: With "easy", a job may go ahead if that does not delay the first job in line. With
            "none", no job goes ahead.
        order: "arrival" is first come, first served. "shortest" puts the shortest requested time
            first. "fair_share" puts the user who has used the fewest core-ticks first.
        half_life: The ticks after which past use counts half, for the order "fair_share".
        max_cores_per_user: The most cores that one user's running jobs may hold, or None.
        max_time: The most ticks that a job may request, or None.
        gpus: The server's GPUs, which jobs then wait for too. With None they are not counted.
    """

    title = _("Batch queue")
    summary = _("Jobs wait in line for whole cores, and then run undisturbed, as under Slurm.")
    is_exclusive = True

    kind: Annotated[Literal["batch_queue"], Keyword] = "batch_queue"
    applies_to: ForEveryone = None
    order: Annotated[
        Literal["arrival", "fair_share", "shortest"],
        Keyword,
        About(
            _("Who is first in line"),
            choices={
                "arrival": _("The job that came first"),
                "fair_share": _("The user who has used least"),
                "shortest": _("The shortest request"),
            },
        ),
    ] = "arrival"
    backfill: Annotated[
        Literal["easy", "none"],
        Keyword,
        About(
            _("Backfilling"),
            _("A job may go ahead if it does not delay the first in line."),
            {"easy": _("On (EASY)"), "none": _("Off")},
        ),
    ] = "easy"
    max_cores_per_user: Annotated[
        Cores | None, About(_("Most cores for a user"), _("Empty: no limit."))
    ] = None
    max_time: Annotated[Span | None, About(_("Longest request (ticks)"), _("Empty: no limit."))] = (
        None
    )
    gpus: Annotated[Gpus | None, About(_("The server’s GPUs"), _("Empty: not counted."))] = None
    half_life: Annotated[
        Span,
        About(_("Half-life of use (ticks)"), _("Only if the user who has used least goes first.")),
    ] = WEEK

    def restrict(self, limits: Limits, actors: Sequence[Actor]) -> None:
        limits.queue = QueueRules(
            backfills=self.backfill == "easy",
            order=_ORDERS[self.order],
            half_life=float(self.half_life),
            time_limit=float(self.max_time or inf),
            gpus=inf if self.gpus is None else float(self.gpus),
        )
        if self.max_cores_per_user:
            limits.cap_cores(actors, self.max_cores_per_user)

    def why_not_with(self, others: Sequence[Policy], server: Server | None) -> Phrase | None:
        for other in others:
            if isinstance(other, FairShare):
                return _(
                    "a batch queue shares no core between jobs, so the policy “Fair share” has "
                    "nothing to divide. Set the queue’s order to fair_share instead"
                )
            if isinstance(other, ForcedNice):
                return _("a batch queue gives each worker a whole core, so nice changes nothing")
            if other.is_a_penalty_for_overuse() or isinstance(other, CapWithRequests):
                return _(
                    "a batch queue never takes cores from a running job, as “%(title)s” would",
                    title=other.title,
                )
        if sum(other.count_reserved_cores() > 0 for other in others) > 1:
            return _("a batch queue takes one reservation at most")
        if server and server.scheduler == Scheduler.CLASSIC:
            return _("a batch queue needs a core for each worker, which “classic” does not count")
        return None

    def caution(self, others: Sequence[Policy], server: Server | None) -> Phrase | None:
        if self.backfill == "none" and any(other.count_reserved_cores() for other in others):
            return _("Without backfilling, a job waits its turn even for cores reserved for it.")
        return None

    def makes_jobs_wait(self) -> bool:
        return True

    def describe(self) -> Phrase:
        sentences = [_ORDERS_IN_WORDS[self.order]]
        if self.backfill == "easy":
            sentences.append(_("A job may go ahead if it fits in a gap."))
        if self.max_cores_per_user:
            cores = quantities.cores(self.max_cores_per_user)
            sentences.append(_("Each user gets %(cores)s at most.", cores=cores))
        if self.max_time:
            ticks = quantities.ticks(self.max_time)
            sentences.append(_("A job may request %(ticks)s at most.", ticks=ticks))
        return reduce(
            lambda first, then: _("%(first)s %(then)s", first=first, then=then), sentences
        )

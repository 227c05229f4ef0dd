"""How a scored round went, in words. It says what the picture of the round shows a student."""

from collections.abc import Iterator

from server_sim import quantities
from server_sim.i18n import Phrase, joined, percent
from server_sim.i18n import phrase as _
from server_sim.play.choices import USERS
from server_sim.play.trials import JobOutcome, Reason, Trial
from server_sim.play.visibility import Observation

# The causes that the moves and the cores alone would not tell.
_CAUSES = {
    Reason.KILLED: _("Memory ran out, and this job was killed as the largest."),
    Reason.LOCKED_OUT: _("The job had to wait for memory."),
    Reason.SWAPPING: _("The memory overflowed, which slowed everyone."),
    Reason.CAPPED: _("A cap held the job back."),
    Reason.CORE_CAPPED: _("A cap held the job back."),
    Reason.RESERVED: _("The other cores were reserved."),
    Reason.TURNED_AWAY: _("The queue could never start this job: it is too large or too long."),
}


def how_the_jobs_went(sight: Observation, trial: Trial) -> Iterator[Phrase]:
    for seat, job in zip(USERS, (trial.heavy, *trial.lights), strict=False):
        if job.reason not in (Reason.SAT_OUT, Reason.SHUT_DOWN):
            yield joined(*_job(seat, job, has_work=seat == "A" or bool(sight.needs[seat])))


def _job(seat: str, job: JobOutcome, *, has_work: bool) -> Iterator[Phrase]:
    if job.reason == Reason.ON_DEMAND:
        yield _("%(seat)s ran on the on-demand server.", seat=seat)
    else:
        cores = quantities.cores(job.cores)
        yield _("Over the round, %(seat)s got %(cores)s on average.", seat=seat, cores=cores)
    if job.wait:
        yield _("The job waited in line for %(ticks)s.", ticks=quantities.ticks(job.wait))
    if cause := _CAUSES.get(job.reason):
        yield cause
    if has_work and job.reason != Reason.TABLE and seat != "A":
        yield _("The job got %(share)s done.", share=percent(job.done))

"""What the advice on a log takes for granted, in words."""

from collections.abc import Iterator

from server_sim.i18n import Phrase, numeral, percent
from server_sim.i18n import phrase as _
from server_sim.traces.advice.choosing import MOST_JOBS_TO_CHANGE
from server_sim.traces.advice.ranking import LogAdvice
from server_sim.traces.advice.request import ALL_FAMILIES
from server_sim.traces.advice.sharing_trials import MAX_TIME_OVER_MEMORY


def assumptions(advice: LogAdvice) -> Iterator[Phrase]:
    yield _("Jobs arrive when they did, whatever the rule. Real users would wait, or work less.")
    if count := advice.question.heavy_count:
        yield _("The heavy users are the %(count)s largest.", count=numeral(count))
    else:
        yield _("Heavy users are the fewest who hold half the work.")
    if advice.account.has_gpus:
        yield _("A user’s share of the GPUs counts as much for that as their share of the cores.")
    yield from _of_a_queue(advice) if advice.fit else _of_sharing(advice)
    for name, why in advice.left_out:
        yield _("Left out, %(name)s: %(why)s.", name=ALL_FAMILIES[name].title, why=why)


def _of_a_queue(advice: LogAdvice) -> Iterator[Phrase]:
    if len(advice.pools) > 1:
        yield _(
            "Each partition has its own nodes and its own queue, unless you have said that they "
            "share nodes."
        )
    else:
        yield _("All jobs wait in one queue, for the same cores.")
    yield _(
        "A job starts when enough cores and GPUs are free anywhere in its partition. Memory and "
        "the borders between nodes are not counted."
    )
    yield _(
        "A wait counts from when the job could start, if the log has that, as in sacct’s Eligible."
    )
    yield _(
        "Backfilling is EASY: only the first job in line has a reservation. A job with no time "
        "request, or too short a one, is planned with its real run time."
    )
    yield _(
        "Under a limit, a wider job does the same work on fewer cores, and a longer one is split "
        "with no loss. A rule that changes over %(share)s of the jobs is not recommended.",
        share=percent(MOST_JOBS_TO_CHANGE),
    )
    yield _("Each group’s hours are scaled to what it waited in the log itself.")
    if advice.named("better_requests"):
        yield _(
            "Acela learns from the first quarter of the jobs, and predicts the rest. A job that "
            "outruns its prediction is killed, and runs again with its own request."
        )
    yield _(
        "The score is the light users’ mean wait to the power %(light)s, times the heavy users’ to "
        "the power %(heavy)s, with ten minutes added to each, times the cost. Today’s queue scores "
        "1, and lower is better.",
        light=numeral(advice.question.light_weight),
        heavy=numeral(1 - advice.question.light_weight),
    )


def _of_sharing(advice: LogAdvice) -> Iterator[Phrase]:
    question, cores = advice.question, advice.question.cores or 1
    yield _(
        "A job on p cores for r seconds is p × r of work on p workers. Its slowdown is the time "
        "from submit to end over r, and a group’s is the mean of its jobs’."
    )
    yield _("All jobs start at once and share the cores, as on a server with no batch system.")
    yield _("A job’s waiting is the time that it takes beyond its run time.")
    yield _(
        "“No rule” is Linux with every worker counting the same. Many servers already share "
        "between logins: the Verify script of “Fair share” tells whether yours does."
    )
    if advice.named("batch_queue"):
        yield _(
            "A new batch queue has backfilling and fair share. It plans with each job’s real run "
            "time, unless the log has requests, so it looks better here than it would be."
        )
    yield _(
        "When heavy users game a rule, the same work runs on %(factor)s times the workers, with "
        "no loss, and each worker takes its memory. Their slowdown can then be below 1.",
        factor=numeral(question.gaming_factor),
    )
    yield _(
        "The score is the light users’ slowdown to the power %(light)s, times the heavy users’ to "
        "the power %(heavy)s, each in its worse case, times the cost as a multiple of today’s. "
        "Lower is better.",
        light=numeral(question.light_weight),
        heavy=numeral(1 - question.light_weight),
    )
    if not (question.memory_gb and advice.account.has_memory):
        yield _("Memory is left out: that takes the jobs’ memory in the log, and the server’s.")
    elif not advice.account.memory_is_requested:
        yield _(
            "Full memory slows nobody here. A rule under which it is full for over %(share)s of "
            "the time ranks below the others.",
            share=percent(MAX_TIME_OVER_MEMORY),
        )
    if advice.named("on_demand"):
        yield _(
            "On demand, a core costs %(price)s times one of your own, and light users know "
            "beforehand which jobs would be slow.",
            price=numeral(question.on_demand_price),
        )
    if advice.usage.widest_job > cores:
        yield _(
            "The widest job had %(widest)s cores and this server has %(cores)s, so some jobs are "
            "slowed even when alone.",
            widest=numeral(advice.usage.widest_job),
            cores=numeral(cores),
        )
    yield _(
        "The rules “Cap with requests” and “Right to shut down” are not replayed. They depend on "
        "what people decide, and a log does not hold that."
    )

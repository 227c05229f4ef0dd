"""What the advice on a log takes for granted, in words."""

from collections.abc import Iterator

from server_sim.i18n import Phrase, numeral, percent
from server_sim.i18n import phrase as _
from server_sim.traces.advice.policy_families import FAMILIES
from server_sim.traces.advice.ranking import LogAdvice
from server_sim.traces.advice.trials import MAX_TIME_OVER_MEMORY


def assumptions(advice: LogAdvice) -> Iterator[Phrase]:
    question, cores = advice.question, advice.question.cores or 1
    yield _(
        "A job on p cores for r seconds is p × r of work on p workers. Its slowdown is the time "
        "from submit to end over r, and a group’s is the mean of its jobs’."
    )
    yield _("Jobs arrive when they did, whatever the rule. Real users would wait, or work less.")
    yield _("All jobs start at once and share the cores, as on a server with no batch system.")
    yield _(
        "“No rule” is Linux with every worker counting the same. Many servers already share "
        "between logins: server-sim calibrate tells whether yours does."
    )
    if question.heavy_count:
        yield _("The heavy users are the %(count)s largest.", count=numeral(question.heavy_count))
    else:
        yield _("Heavy users are the fewest who hold half the work.")
    yield _(
        "When they game a rule, the same work runs on %(factor)s times the workers, with no loss, "
        "and each worker takes its memory. Their slowdown can then be below 1.",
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
        "A cap with requests and the right to shut down are not replayed: they turn on choices "
        "that no log holds."
    )
    for name, why in advice.left_out:
        yield _("Left out, %(name)s: %(why)s.", name=FAMILIES[name].title, why=why)

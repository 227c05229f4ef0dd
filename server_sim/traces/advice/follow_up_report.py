"""Whether a change worked, in words."""

from collections.abc import Iterator

from server_sim import quantities
from server_sim.i18n import Phrase, numeral, percent
from server_sim.i18n import phrase as _
from server_sim.traces.advice.follow_up import FEWEST_JOBS, Comparison, FollowUp
from server_sim.traces.advice.summary import GROUPS, as_a_time, own_rule_in_words

# A rule explains a gain if it was predicted to leave less than this share of the waiting.
MOST_WAITING_LEFT = 0.9
COLUMNS = {
    "before": _("Before the change"),
    "without_change": _("Expected with no change"),
    "predicted": _("Predicted with the rule"),
    "observed": _("Observed"),
}


def rule_of(found: FollowUp) -> Phrase:
    assert found.question.own_rule is not None
    return own_rule_in_words(found.question.own_rule)


def has_worked(found: FollowUp) -> bool:
    """Whether light users wait less, and the rule explains it."""
    own = found.groups.get("light")
    if own is None or own.outcome != "better":
        return False
    return own.predicted < max(own.least, MOST_WAITING_LEFT * own.without_change)


def headline(found: FollowUp) -> Phrase:
    light, heavy = (
        found.groups[g].outcome if g in found.groups else "unclear" for g in ("light", "heavy")
    )
    if (own := found.groups.get("light")) and light != "worse":
        if has_worked(found):
            return _("It worked: light users wait less")
        if light == "better":
            return _("Light users wait less, but the rule does not explain it")
        if own.predicted < own.least:
            return _(
                "The predicted gain has not come. Check with the Verify script that the rule holds"
            )
    if light == "worse":
        return _("It did not work: light users wait longer")
    return {
        "better": _("Heavy users wait less, and it is too early to tell for light users"),
        "worse": _("Heavy users wait longer, and it is too early to tell for light users"),
        "unclear": _("It is too early to tell"),
    }[heavy]


def measure(found: FollowUp) -> Phrase:
    if found.question.model == "queue":
        return _("The mean wait of a job")
    return _("The wait for a core, in each hour of run time")


def findings(found: FollowUp) -> Iterator[Phrase]:
    for group in GROUPS.keys() - found.groups.keys():
        yield _(
            "%(group)s are left out, since they have under %(least)s jobs in one of the periods.",
            group=GROUPS[group],
            least=FEWEST_JOBS,
        )
    for group, each in found.groups.items():
        if as_a_time(each.least) == as_a_time(each.most):
            yield _(
                "%(group)s waited %(observed)s. With no change, the same jobs would likely have "
                "waited about %(expected)s. %(outcome)s",
                group=GROUPS[group],
                observed=as_a_time(each.observed),
                expected=as_a_time(each.least),
                outcome=_outcome(each),
            )
            continue
        yield _(
            "%(group)s waited %(observed)s. With no change, the same jobs would likely have waited "
            "%(least)s to %(most)s. %(outcome)s",
            group=GROUPS[group],
            observed=as_a_time(each.observed),
            least=as_a_time(each.least),
            most=as_a_time(each.most),
            outcome=_outcome(each),
        )


def basis(found: FollowUp) -> Iterator[Phrase]:
    yield _(
        "The load was %(before)s before, and %(after)s after. To allow for the different jobs, "
        "both periods were replayed under the earlier rule.",
        before=percent(found.before.load),
        after=percent(found.after.load),
    )
    yield _(
        "From %(jobs_before)s jobs over %(time_before)s before, and %(jobs_after)s jobs over "
        "%(time_after)s after. Anything else that changed at the same time counts as the "
        "rule’s doing.",
        jobs_before=numeral(found.before.jobs),
        time_before=quantities.duration(1440 * found.before.days),
        jobs_after=numeral(found.after.jobs),
        time_after=quantities.duration(1440 * found.after.days),
    )


def _outcome(each: Comparison) -> Phrase:
    if each.outcome != "unclear":
        return _("That is a gain.") if each.outcome == "better" else _("That is a loss.")
    if each.least <= each.predicted <= each.most:
        return _("The predicted change is too small to tell from chance.")
    return _("The predicted change has not shown.")

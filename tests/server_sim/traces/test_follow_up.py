"""Did it work? The waits after a change, beside what the same load would have brought."""

from dataclasses import replace
from datetime import date

import numpy as np
import pytest

from server_sim import InputError
from server_sim.traces import follow_up, split_log
from server_sim.traces.advice import follow_up_report as report
from tests.support.logs import log_of, read
from tests.support.queue_logs import CHANGED_ON, queue_log

FAIR_SHARE = {"own_rule": {"name": "easy+fair_share"}}


def halves(text):
    return split_log(read(text), date.fromisoformat(CHANGED_ON))


def test_a_rule_that_was_brought_in_shows_as_predicted():
    found = follow_up(*halves(queue_log(then="fair_share")), FAIR_SHARE)
    light = found.groups["light"]
    assert light.observed == pytest.approx(light.predicted, abs=60)
    assert light.observed < light.least < light.without_change < light.most
    assert str(report.headline(found)).startswith("It worked")
    assert report.has_worked(found)


def test_a_rule_that_never_took_effect_is_not_said_to_work():
    found = follow_up(*halves(queue_log()), FAIR_SHARE)
    assert found.groups["light"].outcome == "unclear"
    assert "The predicted gain has not come" in str(report.headline(found))


def test_a_gain_is_not_put_down_to_a_rule_that_should_do_nothing():
    asked = {"own_rule": {"name": "time_limit", "value": 24}}
    found = follow_up(*halves(queue_log(then="fair_share")), asked)
    assert "the rule does not explain it" in str(report.headline(found))
    assert not report.has_worked(found)


def test_a_range_whose_ends_read_alike_is_given_as_one_time():
    found = follow_up(*halves(queue_log()), FAIR_SHARE)
    found.groups["light"] = found.groups["light"].model_copy(update={"least": 16200, "most": 16210})
    assert "would likely have waited about 4.5 h." in " ".join(map(str, report.findings(found)))


def test_two_logs_are_put_in_order_and_must_not_overlap_or_lack_start_times():
    before, after = halves(queue_log(then="fair_share"))
    assert follow_up(after, before, FAIR_SHARE) == follow_up(before, after, FAIR_SHARE)
    with pytest.raises(InputError, match="cover the same days"):
        follow_up(before, read(queue_log()), FAIR_SHARE)
    without_starts = halves(queue_log().replace("|Start|", "|Other|"))[1]
    with pytest.raises(InputError, match="does not show when its jobs started"):
        follow_up(before, without_starts, FAIR_SHARE)


def test_waits_that_fall_because_the_load_fell_are_not_put_down_to_the_rule():
    before, after = halves(queue_log())
    quiet = after.part(~after.is_heavy[after.user])
    found = follow_up(before, replace(quiet, wait=np.zeros(len(quiet.user))), FAIR_SHARE)
    light = found.groups["light"]
    assert (light.observed, light.before > 1000, light.outcome) == (0, True, "unclear")


def test_samples_show_whether_fair_share_worked_on_a_server_with_no_queue():
    def samples(cores_of_small):
        rows = [("big", 0, 200 * 600, 24, 200 * 600 * 7, 8)]
        rows += [("small", 600 * at, 60, 2, 60 * cores_of_small, 8) for at in range(100)]
        return log_of(rows, "user,time,interval,workers,cpu_seconds,server_cores")

    found = follow_up(samples(8 * 2 / 26), samples(2), {"own_rule": {"name": "per_user"}})
    light = found.groups["light"]
    assert (light.before, light.observed) == pytest.approx((3600 * (26 / 8 - 1), 0))
    assert (light.outcome, light.predicted < 60) == ("better", True)


def test_a_date_outside_the_log_is_told_the_logs_dates():
    with pytest.raises(InputError, match="runs from 2026-03-02 to 2026-04-2"):
        split_log(read(queue_log()), date(2025, 1, 1))


@pytest.mark.parametrize(
    ("question", "message"),
    [
        ({}, "say which rule"),
        ({"own_rule": {"name": "more_nodes", "value": 50}}, "the cores that you had before"),
        ({"own_rule": {"name": "per_user"}}, "A queue’s rules are: fcfs, easy"),
        (FAIR_SHARE | {"now": {"fair_share": True}}, "you ran before"),
    ],
)
def test_what_cannot_be_compared_says_why(question, message):
    with pytest.raises(InputError, match=message):
        follow_up(*halves(queue_log()), question)

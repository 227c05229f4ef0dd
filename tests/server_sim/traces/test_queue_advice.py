"""Advice on a batch queue's log, and what the site says that it runs."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from server_sim import InputError
from server_sim.labs.acela import predicted_requests
from server_sim.traces import AdviceRequest, LogAdvice, advise, read_log, read_scontrol
from server_sim.traces.advice import report, summary
from server_sim.traces.advice.recipes import recipes_of
from server_sim.traces.advice.warnings import warnings
from server_sim.traces.replaying.jobs import load_engine
from server_sim.traces.replaying.pools import pools_of
from server_sim.traces.replaying.queue import QueuePlan, replay_queue
from tests.support.logs import PUBLIC_LOGS, log_of, needs_public_logs, read
from tests.support.queue_logs import queue_log

EASY = QueuePlan(backfills=True, has_fair_share=False, half_life=86400)
HEADING = "user,submit,cores,runtime_s,timelimit_s,gpus"


def advice_on(text, **question):
    return advise(read(text), {"model": "queue", **question})


def delays(jobs, heading=HEADING, cores=8, gpus=None, **plan):
    load_engine(lambda _fraction: None)
    log = log_of(jobs, heading)
    ended, is_changed = replay_queue(log, pools_of(log, (), cores, gpus), replace(EASY, **plan))
    return ended.wait.tolist(), is_changed.tolist()


@pytest.fixture(scope="module")
def advice():
    return advice_on(queue_log())


def test_a_queue_that_the_replay_matches_gets_a_rule_that_holds_on_later_jobs(advice):
    assert advice.fit.everyone.replayed == pytest.approx(advice.fit.everyone.logged, rel=0.01)
    assert (advice.recommended, advice.check.outcome) == ("easy+fair_share", "holds")
    assert [(pool.name, pool.gpus) for pool in advice.pools] == [("main", 0), ("gpu", 8)]
    assert [user.name for user in advice.usage.users if user.is_heavy] == ["hoarder", "trainer"]
    assert LogAdvice.model_validate_json(advice.model_dump_json()) == advice


def test_the_hours_of_each_group_are_the_sum_of_its_users(advice):
    effects = summary.effects_of(advice, advice.named(advice.recommended))
    for group, is_heavy in (("light", False), ("heavy", True)):
        gained = sum(each.hours_gained for each in advice.changes if each.is_heavy == is_heavy)
        assert effects[group].hours == pytest.approx(-gained, abs=0.001)
    assert effects["light"].hours < 0 < effects["heavy"].hours


def test_a_site_that_has_the_best_rule_is_told_to_keep_it():
    text = queue_log("fair_share", "fair_share")
    advice = advice_on(text, now={"fair_share": True, "backfilling": True})
    assert (advice.recommended, str(summary.headline(advice))) == ("current", "Keep what you have")
    assert "easy+fair_share" not in [each.name for each in summary.best_rules(advice)]


def test_a_replay_that_is_far_off_recommends_nothing_and_gives_no_hours():
    advice = advice_on(queue_log(late_by=4 * 3600))
    assert (advice.fit.is_far_off, advice.recommended) == (True, None)
    effect = summary.effects_of(advice, advice.named("easy+fair_share"))["light"]
    assert (effect.hours, effect.share < -0.5) == (None, True)
    assert "hours" not in " ".join(map(str, report.verdict(advice)))


def test_a_rule_that_helps_only_the_earlier_jobs_is_not_recommended():
    log = read(queue_log())
    is_late = np.arange(len(log.user)) >= len(log.user) // 2
    # From half way, all jobs are one user's, so fair share has nothing left to do.
    alone = replace(log, user=np.where(is_late, log.names.index("hoarder"), log.user))
    advice = advise(alone, {"policies": ["easy+fair_share"]})
    assert (advice.recommended, advice.check.outcome) == ("current", "fails")


def test_limits_are_scripted_for_each_partition_that_they_bind(advice):
    cores, gpus = (advice.named(name) for name in ("user_core_limit", "user_gpu_limit"))
    scripts = [recipes_of(advice, each)["slurm"].apply for each in (cores, gpus)]
    assert f"limit_each_user 'main' cpu {cores.best.value}\n" in scripts[0]
    assert f"limit_each_user 'gpu' gres/gpu {gpus.best.value}\n" in scripts[1]
    assert "limit_each_user 'main'" not in scripts[1]


def test_a_job_waits_for_gpus_though_cores_are_free():
    jobs = [("a", 0, 1, 100, 100, 2), ("b", 0, 1, 100, 100, 1)]
    assert delays(jobs, gpus=2)[0] == [0, 100]
    assert delays(jobs, gpus=3)[0] == [0, 0]


def test_a_limit_on_gpus_holds_back_only_its_user_and_narrows_a_wider_job():
    jobs = [("a", 0, 1, 100, 100, 2)] * 2 + [("b", 0, 2, 100, 100, 4)]
    assert delays(jobs, gpus=8, max_gpus_per_user=2) == ([0, 100, 100], [False, False, True])


def test_a_job_that_is_split_by_a_time_limit_joins_the_queue_again():
    jobs = [("a", 0, 8, 200, 200, 0), ("b", 10, 8, 50, 50, 0)]
    assert delays(jobs)[0] == [0, 190]
    assert delays(jobs, max_seconds=100) == ([50, 90], [True, False])


def test_a_job_that_outruns_its_better_request_runs_again():
    assert delays([("a", 0, 8, 100, 900, 0)], requests=np.array([60.0])) == ([60], [True])


def test_a_wait_for_another_job_is_no_wait_for_cores():
    jobs = [("a", 0, 0, 0, 8, 100), ("a", 1, 100, 100, 8, 100)]
    assert delays(jobs, "user,submit,eligible,start,cores,runtime_s")[0] == [0, 0]


@given(
    st.lists(st.tuples(st.sampled_from("ab"), *[st.integers(1, 8)] * 3), min_size=1, max_size=8),
    st.fixed_dictionaries(
        {},
        optional={
            "max_cores_per_user": st.integers(1, 8),
            "max_seconds": st.integers(1, 8),
            "max_gpus_per_user": st.integers(1, 3),
        },
    ),
)
def test_under_any_limits_every_job_ends_and_none_early(jobs, plan):
    waits, _changed = delays([(*job, 9, job[2] % 4) for job in jobs], **plan)
    assert all(0 <= each < np.inf for each in waits)


@pytest.mark.slow
def test_acela_predicts_from_earlier_jobs_alone_and_mostly_enough():
    log = read(queue_log())
    predicted, later = predicted_requests(log), np.arange(len(log.user)) > 1000
    assert 0.9 < 1 - (predicted < log.runtime).mean() < 1
    changed = predicted_requests(replace(log, runtime=np.where(later, 50.0, log.runtime)))
    assert np.array_equal(predicted[~later], changed[~later], equal_nan=True)


def test_a_server_with_no_queue_is_told_to_install_one_where_that_alone_fits_the_memory():
    jobs = [(user, 0, 8, 9000, 60) for user in "abc"] + [("d", 40_000, 1, 600, 1)]
    log = log_of(jobs, "user,submit,cores,runtime_s,memory_gb")
    assert advise(log, {"cores": 16, "memory_gb": 128}).recommended == "batch_queue"


def test_a_server_that_has_fair_share_is_not_told_to_get_it():
    jobs = [("big", 0, 48, 36_000), ("small", 3600, 16, 600)]
    advice = advise(log_of(jobs), {"cores": 32, "now": {"fair_share": True}})
    assert (str(summary.headline(advice)), advice.changes) == ("Keep what you have", [])


@pytest.mark.parametrize("has_it", [False, True])
def test_a_server_with_fair_share_is_told_that_forced_nice_replaces_it(has_it):
    log = log_of([("big", 0, 48, 36_000), ("small", 3600, 32, 600)])
    asked = {"policies": ["linux", "per_user", "forced_nice"], "now": {"fair_share": has_it}}
    advice = advise(log, {"cores": 32, **asked})
    assert advice.recommended == "forced_nice"
    assert ("turns fair share off" in " ".join(map(str, warnings(advice)))) == has_it


def test_the_jobs_of_one_week_are_not_called_less_than_a_week():
    log = log_of([("a", 0, 8, 3600), ("b", 560_000, 8, 3600)])
    assert "less than a week" not in " ".join(map(str, warnings(advise(log, {"cores": 8}))))


def test_a_small_change_that_is_a_large_share_is_not_called_no_change():
    said = [str(summary.Effect(-0.01, share).in_words) for share in (-0.27, -0.001)]
    assert said == ["36 seconds less", "no change"]


@pytest.mark.parametrize(
    ("question", "warning"),
    [({"cores": 100_000}, "which is unlikely"), ({"cores": 32}, "cores in use at once")],
)
def test_a_size_that_the_log_contradicts_is_pointed_out(question, warning):
    advice = advice_on(queue_log(), policies=["easy"], **question)
    assert warning in " ".join(map(str, warnings(advice)))


def test_a_rule_implies_its_model_and_may_be_named_by_its_title():
    asked = AdviceRequest(policies=["Fair share with backfilling", "FCFS"]).with_a_model("sharing")
    assert (asked.model, asked.policies) == ("queue", ("easy+fair_share", "fcfs"))
    with pytest.raises(InputError, match="“per_user” is a rule for a server with no queue"):
        AdviceRequest.parse({"policies": ["easy", "fair_share"]})


def test_real_scontrol_tells_the_scheduler_and_that_two_partitions_share_their_nodes():
    setup = read_scontrol((Path(__file__).parents[2] / "cases/programs/scontrol.txt").read_bytes())
    assert (setup.backfilling, setup.fair_share) == (False, False)
    assert [(each.names, each.cores, each.gpus) for each in setup.partitions] == [
        (("main", "gpu"), 32, 4)
    ]


def test_partitions_that_overlap_are_one_pool_and_fair_share_needs_a_weight():
    text = """PriorityType = priority/multifactor\r\nPriorityWeightFairShare = {}\r
        PriorityDecayHalfLife = 14-12:00:00
        PartitionName=a Nodes=n[01-04] TotalCPUs=64
        PartitionName=big Nodes=m1,m[2-3] TotalCPUs=300 TRES=cpu=300,gres/gpu=12
        PartitionName=b Nodes=n[04-06,09] TotalCPUs=64"""
    setup = read_scontrol(text.format(5000))
    assert (setup.fair_share, setup.half_life_days, read_scontrol(text.format(0)).fair_share) == (
        True,
        14.5,
        False,
    )
    assert {each.names: each.cores for each in setup.partitions} == {("big",): 300, ("a", "b"): 112}
    with pytest.raises(InputError, match="scontrol show config"):
        read_scontrol("JOBID PARTITION NAME")


@pytest.mark.slow
@needs_public_logs
def test_kth_is_replayed_as_easy_and_is_said_to_be_far_off():
    advice = advise(read_log(PUBLIC_LOGS / "kth-sp2-1996.swf"), {"policies": ["easy"]})
    assert (round(advice.fit.everyone.logged), round(advice.fit.everyone.replayed)) == (
        15_385,
        6855,
    )
    assert advice.fit.is_far_off


@pytest.mark.parametrize("brackets", ["[1,11]" * 40, "[1-999999]" * 3, "[1-999][1-999]"])
def test_a_list_of_too_many_nodes_is_refused_before_it_is_spelled_out(brackets):
    with pytest.raises(InputError, match="more than 200000 nodes"):
        read_scontrol(f"PartitionName=a Nodes=n{brackets} TotalCPUs=8")


def test_no_rule_saves_more_hours_than_were_waited():
    advice = advice_on(queue_log(), cores=64)
    waited = advice.fit.light.logged * advice.fit.light.jobs / 3600
    assert advice.fit.light.replayed > 1.5 * advice.fit.light.logged
    assert 0 < -summary.effects_of(advice, advice.named("easy+fair_share"))["light"].hours < waited
    assert "replayed as one pool" in " ".join(map(str, warnings(advice)))


def test_a_limit_is_scripted_only_for_the_partitions_that_were_replayed():
    text = "\n".join(line for line in queue_log().splitlines() if "|main|" not in line)
    advice = advice_on(text, own_rule={"name": "time_limit", "value": 4}, policies=["easy"])
    assert "limit_time 'gpu' 240\n" in recipes_of(advice, advice.own)["slurm"].apply


def test_a_size_for_a_partition_that_the_log_lacks_is_pointed_out():
    sizes = [{"names": "mian", "cores": 64}, {"names": "gpu", "cores": 32}]
    said = " ".join(map(str, warnings(advice_on(queue_log(), now={"partitions": sizes}))))
    assert ("is a guess: main." in said, "no job in: mian." in said) == (True, True)


def test_the_best_rules_are_better_than_what_the_site_has():
    advice = advice_on(queue_log("fair_share", "fair_share"), now={"fair_share": True})
    assert max(each.best.score for each in advice.ranking) > 1
    assert all(each.best.score < 1 for each in summary.best_rules(advice))


def test_a_queue_that_is_replayed_with_none_gets_no_recommendation_in_words():
    advice = advise(read(queue_log()), {"model": "sharing"})
    assert (summary.chosen_change(advice), advice.named("batch_queue")) == (None, None)
    assert "was chosen" not in " ".join(map(str, report.verdict(advice)))

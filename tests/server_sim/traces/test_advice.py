import pytest

from server_sim import InputError, Server
from server_sim.lessons import Lesson
from server_sim.traces import AdviceRequest, LogAdvice, advise, replay, sample_log
from server_sim.traces.advice import report, summary
from server_sim.traces.advice.assumptions import assumptions
from server_sim.traces.advice.policy_families import FAMILIES
from server_sim.traces.advice.recipes import recipes_of
from server_sim.traces.advice.warnings import warnings
from server_sim.traces.deploy.linux import RECOMMENDABLE
from server_sim.traces.lesson import lesson_from
from server_sim.traces.replaying import jobs
from tests.support.logs import TWO_USERS, log_of, read


@pytest.fixture(scope="module")
def sample():
    log = read(sample_log())
    return log, advise(log)


def said(advice):
    parts = (report.verdict, warnings, report.on_own_rule, assumptions)
    return " ".join(str(line) for say in parts for line in say(advice))


def test_two_users_by_hand():
    advice = advise(read(TWO_USERS))
    bare, fair = advice.named("linux").best, advice.named("per_user").best
    assert (bare.logged.light_slowdown, bare.gamed.light_slowdown) == pytest.approx((2, 6.5))
    assert (fair.logged.light_slowdown, fair.gamed.light_slowdown) == pytest.approx((1, 1))
    assert (advice.recommended, advice.cores_to_match) == ("per_user", 32)
    assert [(c.name, c.before, c.after) for c in advice.changes][1] == ("small", 2, 1)
    assert "Best for this short log: Fair share" in said(advice)
    assert "Light users: 1 gain and 0 lose, of 1" in said(advice)
    assert "less than a week" in said(advice)
    assert "from a batch queue" not in said(advice)


QUEUE = """JobID|User|Submit|Start|Elapsed|NCPUS|ReqMem
1|big|2026-03-02T09:00:00|2026-03-02T09:00:00|10:00:00|32|100G
2|small|2026-03-02T10:00:00|2026-03-02T19:00:00|02:00:00|16|100G
3|mid|2026-03-02T12:00:00|2026-03-02T19:00:00|03:00:00|16|10G
"""


def test_a_queues_log_is_told_its_own_waits_and_what_the_replay_is_not():
    advice = advise(read(QUEUE))
    assert "light users waited 480 minutes on average" in said(advice)
    assert "does not predict the waits" in said(advice)
    assert list(recipes_of(advice, advice.named("per_user"))) == [
        "slurm",
        "linux",
        "rstudio",
        "jupyterhub",
    ]


def test_cores_that_are_given_are_no_guess_even_if_they_equal_it():
    guessed, given = (advise(read(QUEUE), AdviceRequest(cores=cores)) for cores in (None, 32))
    assert guessed.question == given.question
    assert ["are a guess" in said(each) for each in (guessed, given)] == [True, False]


def test_memory_that_was_only_asked_for_decides_nothing():
    asked, used = (
        advise(read(text), AdviceRequest(memory_gb=128)).named("linux").best
        for text in (QUEUE, QUEUE.replace("ReqMem", "MaxRSS"))
    )
    assert asked.logged.over_memory == used.logged.over_memory > 0.1
    assert (asked.is_over_memory, used.is_over_memory) == (False, True)


def test_the_count_of_heavy_users_can_be_given():
    advice = advise(read(QUEUE), AdviceRequest(heavy_count=2))
    assert [user.name for user in advice.usage.users if user.is_heavy] == ["big", "mid"]
    with pytest.raises(InputError, match="heavy_count: must be fewer than the log’s 3 users"):
        advise(read(QUEUE), AdviceRequest(heavy_count=3))


def test_an_own_rule_is_replayed_beside_the_advice_and_does_not_change_it():
    question = AdviceRequest.parse({"own_rule": {"name": "Core cap", "value": "8"}})
    advice, plain = advise(read(TWO_USERS), question), advise(read(TWO_USERS))
    assert (advice.ranking, advice.recommended) == (plain.ranking, plain.recommended)
    assert [(c.name, c.after) for c in advice.own_changes] == [("big", 6), ("small", 2)]
    assert "Heavy users: 0 gain and 1 lose" in said(advice)


def test_an_own_rule_under_which_jobs_never_end_is_stored_and_says_so():
    question = AdviceRequest.parse({"own_rule": {"name": "memory_cap", "value": 1}})
    log = read("user,submit,cores,runtime,memory\nbig,0,4,9000,64G\nsmall,60,1,60,1G\n")
    advice = LogAdvice.model_validate_json(advise(log, question).model_dump_json())
    assert advice.own_changes[0].after is None
    assert "some jobs never end" in said(advice)


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("core_cap", None, "needs a value"),
        ("per_user", 3, "has no value"),
        ("forced_nice", 20, "at most 19"),
        ("reservation", 32, "own_rule: must be fewer than the server’s 32 cores"),
        ("memory_cap", 8, "needs a log with memory"),
    ],
)
def test_an_own_rule_that_cannot_be_tried_says_why(name, value, message):
    with pytest.raises(InputError, match=message):
        advise(read(TWO_USERS), AdviceRequest.parse({"own_rule": {"name": name, "value": value}}))


def test_every_family_is_searched_and_ranked_by_its_best_setting(sample):
    _log, advice = sample
    assert {each.name for each in advice.ranking} == set(FAMILIES)
    standings = [each.best.early_standing for each in advice.ranking]
    assert advice.ranking == sorted(advice.ranking, key=lambda each: each.standing)
    assert standings == [
        min(trial.early_standing for trial in each.tried) for each in advice.ranking
    ]
    assert advice.recommended in RECOMMENDABLE
    assert LogAdvice.model_validate_json(advice.model_dump_json()) == advice


def test_the_search_looks_between_its_first_values(sample):
    log, advice = sample
    first = FAMILIES["forced_nice"].values(log, Server(cores=32))
    assert {trial.value for trial in advice.named("forced_nice").tried} > set(first)


def test_the_cores_to_match_are_the_fewest_that_do(sample):
    log, advice = sample
    target = advice.named(advice.recommended).best.logged.light_slowdown
    one_short, enough = (
        replay(log, Server(cores=32 + extra)).slowdown[~log.is_heavy[log.user]].mean()
        for extra in (advice.cores_to_match - 1, advice.cores_to_match)
    )
    assert enough <= 1.01 * target < one_short


def test_the_weight_decides_whom_the_best_setting_favours(sample):
    def nice_at(weight):
        question = AdviceRequest(light_weight=weight, policies="forced_nice")
        return advise(sample[0], question).ranking[0].best.value

    assert nice_at(0) < nice_at(1) == 19


def test_memory_that_is_often_full_calls_for_a_memory_cap():
    jobs = [*[("big", 0, 16, 9000, 64)] * 2, ("small", 100, 4, 900, 4), ("small", 5000, 4, 900, 4)]
    log = log_of(jobs, "user,submit,cores,runtime,memory_gb")
    advice = advise(log, AdviceRequest(cores=32, memory_gb=100))
    best = advice.named(advice.recommended).best
    assert "memory_cap" in advice.recommended
    assert (best.logged.over_memory, advice.named("linux").best.logged.over_memory) == (0, 1)
    assert min(trial.value for trial in advice.named("memory_cap").tried) == 64
    assert "memory_cap" not in advise(log, AdviceRequest(cores=32)).recommended


def test_a_server_with_room_to_spare_needs_no_rule():
    advice = advise(read(TWO_USERS), AdviceRequest(cores=1000))
    assert (advice.recommended, advice.changes) == ("linux", [])
    assert "needs no rule" in said(advice)


def test_nothing_is_recommended_from_too_few_rules():
    assert advise(read(TWO_USERS), AdviceRequest(policies="linux")).recommended is None


def test_a_server_that_is_too_small_is_told_how_much_it_lacks():
    jobs = [(f"u{n % 3}", 100 * n, 8, 150) for n in range(300)]
    advice = advise(log_of(jobs), AdviceRequest(cores=8))
    assert advice.cores_to_keep_up == 4
    assert "too small" in said(advice)


@pytest.mark.parametrize("cores", [1, 2, 32])
def test_one_user_gets_figures_and_no_rule(cores):
    advice = advise(log_of([("a", 0, 4, 10), ("a", 5, 4, 10)]), AdviceRequest(cores=cores))
    assert (advice.recommended, advice.named("linux").best.logged.light_slowdown) == (None, None)
    assert "one user’s" in said(advice)
    assert summary.best_rules(advice) == []
    with pytest.raises(InputError, match="two users or more"):
        lesson_from(advice.usage, cores, None, "Ours")


def test_a_family_that_cannot_be_replayed_is_named_and_the_rest_stand(monkeypatch):
    monkeypatch.setattr(jobs, "MORE_VISITS_FOR_A_JOB", 0)
    monkeypatch.setattr(jobs, "MAX_VISITS", 15.0)
    advice = advise(read(TWO_USERS))
    assert "escalating_penalty" in dict(advice.left_out)
    assert advice.recommended == "per_user"
    assert "Left out, Escalating penalty: too many jobs pile up" in said(advice)


@pytest.mark.parametrize("cores", [1, 3, 32, 93312])
def test_a_log_becomes_a_lesson_that_names_nobody(sample, cores):
    usage = sample[1].usage
    lesson = lesson_from(usage, cores, 256, "Ours")
    rules = lesson.rules
    assert (rules.server.cores, rules.regimes[0].need_chance) == (
        cores,
        max(0.2, round(usage.light.active, 2)),
    )
    assert rules.heavy.workers == min(round(usage.heavy.cores_when_active), 4 * cores)
    assert "user0" not in lesson.model_dump_json()
    assert Lesson.parse(lesson.to_json()) == lesson

from datetime import UTC, datetime
from io import BytesIO, StringIO

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from server_sim import simulate
from server_sim.machines import demo, episodes
from server_sim.machines.as_scenario import MOST_JOBS, scenario_of
from server_sim.machines.history import History
from server_sim.machines.plots import plots_of
from server_sim.machines.recording import write_history
from server_sim.traces import read_log
from tests.support.machines import sample_of

NAMES = ["ann", "bo", "cy"]
NUMBERS = {name: number for number, name in enumerate(NAMES)}
NOON = datetime(2030, 1, 1, 12, tzinfo=UTC).timestamp()
CROWDED = sample_of(("ann", 120, 30, 60), ("bo", 8, 2, 4))


def history_of(samples):
    """One in each five seconds, but where there is None."""
    timed = [(NOON + 5 * (at + 1), each) for at, each in enumerate(samples) if each]
    return History.of(timed, NUMBERS)


def totals(history):
    entries, seconds = history.entries, history.seconds_of_entries
    keys = entries["user"] * 40 + entries["nice"] + 20
    sums = [np.bincount(keys, entries[k] * seconds, 120) for k in ("cores", "workers", "memory_gb")]
    return [*np.concatenate(sums), history.frames["seconds"].sum()]


USE = st.tuples(st.sampled_from(NAMES), *[st.integers(0, 8)] * 3, st.sampled_from([-20, 0, 19]))
SAMPLES = st.lists(
    st.none() | st.lists(USE, max_size=3).map(lambda uses: sample_of(*uses)), max_size=40
)


@given(SAMPLES, st.integers(0, 40), st.sampled_from([7, 60, 3600]))
def test_storing_cutting_and_thinning_keep_every_users_totals(samples, cut, step):
    whole = history_of(samples)
    parts = whole.between(0, NOON + cut * 4.5), whole.between(NOON + cut * 4.5, 2 * NOON)
    stored = [History.from_bytes(each.thinned(step).to_bytes()) for each in reversed(parts)]
    assert totals(History.joined(stored).thinned(300)) == pytest.approx(totals(whole), rel=1e-4)


def test_the_stored_bytes_of_version_1_are_read():
    content = bytes.fromhex(
        "010001000000000000502037dc41000040512037dc410000a0400000004200000043000080420000"
        "0000000000000000000000f0420000f0410000704200000000010000000000410000004000008040"
    )
    history = History.from_bytes(content)
    assert history.frames.tolist() == [(NOON, NOON + 5, 5, 32, 128, 64, 0)]
    assert history.entries.tolist() == [(0, 0, 0, 120, 30, 60), (0, 1, 0, 8, 2, 4)]


@pytest.mark.parametrize("step", [1, 60])
def test_a_silence_is_a_gap_and_lowers_no_mean(step):
    history = history_of([CROWDED] * 18 + [None] * 60 + [CROWDED] * 18).thinned(step)
    plots = plots_of(history, NAMES, NOON, NOON + 600)
    assert plots.silences == [(NOON + 90, NOON + 390), (NOON + 480, NOON + 600)]
    assert [(each.name, set(each.cores)) for each in plots.layers] == [("ann", {30}), ("bo", {2})]


def test_an_idle_machine_is_no_silence():
    plots = plots_of(history_of([sample_of()] * 12), NAMES, NOON, NOON + 60)
    assert (plots.silences, len(plots.step_starts), plots.layers) == ([], 12, [])


def test_a_span_as_a_log_and_as_a_scenario_has_the_work_and_the_waiting():
    history = history_of([CROWDED] * 120)
    write_history(text := StringIO(), history, NAMES, UTC)
    log = read_log(BytesIO(text.getvalue().encode()))
    assert (log.origin, log.work.tolist(), log.slowed.tolist()) == (NOON, [18000, 1200], [450, 450])
    scenario = scenario_of(history, NAMES, NOON, NOON + 600)
    assert scenario.name == "A tick is a second"
    assert [(each.role, each.finished_at) for each in simulate(scenario).actors] == [
        ("A", pytest.approx(600)),
        ("B", pytest.approx(600)),
    ]


def test_time_with_no_samples_does_not_become_idle_time_in_a_scenario():
    full = [sample_of(("ann", 32, 32))] * 12
    history = history_of([*[None] * 60, *full, *[None] * 60, *full])
    jobs = scenario_of(history, NAMES, NOON, NOON + 365 * 86400).actors
    assert [(each.start, each.work) for each in jobs] == [(0, 1920), (60, 1920)]
    assert scenario_of(history, NAMES, NOON, NOON + 60) is None


@pytest.mark.parametrize(("samples_with_it", "scheduler"), [(10, "linux"), (110, "per_user")])
def test_a_scenario_has_fair_share_if_most_of_its_span_had(samples_with_it, scheduler):
    fair = CROWDED.model_copy(update={"sharing": "users"})
    history = history_of([CROWDED] * (120 - samples_with_it) + [fair] * samples_with_it)
    assert scenario_of(history, NAMES, NOON, NOON + 600).server.scheduler == scheduler


def test_a_user_at_two_nice_values_has_a_job_at_each():
    history = history_of([sample_of(("ann", 8, 8, 0, 0), ("ann", 24, 24, 0, 19))] * 120)
    jobs = scenario_of(history, NAMES, NOON, NOON + 600).actors
    assert sorted((each.nice, each.workers, each.work) for each in jobs) == [
        (0, 8, 4800),
        (19, 24, 14400),
    ]


def test_a_long_span_keeps_a_job_of_every_user_and_says_how_many_it_left_out():
    day = int(NOON // demo.DAY)
    scenario = scenario_of(demo.demo_on(day).history, demo.NAMES, NOON - 7 * demo.DAY, NOON)
    assert {each.user for each in scenario.actors} == set(demo.NAMES)
    assert scenario.name.startswith(f"{MOST_JOBS} of ")


def told(sample, previous=None):
    names = {name: name for name in NAMES}
    return [
        " ".join(map(str, (episodes.what_happened(each, names), *episodes.why(each, names))))
        for each in episodes.troubles_in(sample, NOON, previous)
    ]


def test_a_starved_user_is_named_with_the_cause():
    assert told(CROWDED) == [
        "bo got only 25% of an equal share of the cores. "
        "ann ran up to 120 workers at nice 0, on 32 cores."
    ]


@pytest.mark.parametrize(
    "uses",
    [
        [("ann", 200, 16), ("bo", 200, 16)],
        [("ann", 32, 31.5), ("bo", 32, 0.5, 0, 19)],
        [("ann", 8, 8), ("bo", 64, 2)],
    ],
    ids=["all crowded alike", "gives way by choice", "held to a quota"],
)
def test_waiting_is_not_always_starving(uses):
    assert told(sample_of(*uses)) == []


def test_a_user_at_their_own_quota_is_not_starved_on_a_full_machine():
    sample = CROWDED.model_copy(deep=True)
    sample.uses[1].quota = 2
    assert told(sample) == []


def test_a_user_whose_process_was_killed_is_found_in_the_sample_before():
    before, after = (
        sample_of(("ann", 1, 1, 120), ("bo", 1, 1, 7)),
        sample_of(("bo", 1, 1, 7), oom_kills=1),
    )
    assert told(after, before) == [
        "Memory ran out. Processes that the kernel killed: 1. ann held up to 120 of the 128 GB."
    ]
    [alone] = told(after)
    assert "a limit of their own" in alone
    assert "bo" not in alone

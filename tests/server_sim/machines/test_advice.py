from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from server_sim import InputError, simulate
from server_sim.machines import users_in
from server_sim.machines.advice import Job, Room, advice_for, predict
from server_sim.machines.shares import Claim
from server_sim.machines.users import SHARING_IN_WORDS
from tests.support.machines import sample_of


def room_with(*uses, **more):
    return Room.for_a_newcomer(sample_of(*uses, **more))


def advised(room, hours=8, gb=0):
    return advice_for(Job(core_hours=hours, worker_memory_gb=gb), room)


def test_idle_cores_are_taken_at_a_nice_that_gives_way():
    advice = advised(room_with(("ann", 10, 10), ("bo", 10, 10)))
    assert advice.in_words()["summary"] == (
        "Use 12 workers at nice 10: about 40 minutes. "
        "With 32 you would save 16 minutes, and cost the others 19 minutes."
    )
    assert advice.command.endswith("CPU_COUNT=12 OMP_NUM_THREADS=1 nice -n 10 YOUR_COMMAND")
    assert all("12" in setting for setting in advice.settings.values())


def test_on_a_full_machine_it_is_an_equal_share_at_no_nice():
    advice = advised(room_with(("ann", 64, 32)))
    assert (advice.workers, advice.nice, advice.minutes) == (16, 0, pytest.approx(75))
    assert "but slow the others by 33% instead of 20%" in advice.in_words()["summary"]
    assert "You would get only 6.4 cores" in str(advice.reason)


@pytest.mark.parametrize("sharing", ["logins", "users"])
def test_where_nice_does_nothing_it_is_not_advised_and_more_workers_win_nothing(sharing):
    assert advised(room_with(sharing=sharing)).nice == 0
    words = advised(room_with(("ann", 64, 32), sharing=sharing)).in_words()
    assert words["summary"].endswith("about 30 minutes. With 32 you would finish no sooner.")
    assert str(SHARING_IN_WORDS[sharing]) in words["assumptions"]


def test_a_second_login_has_a_share_of_its_own_under_autogroups():
    sample = sample_of(("ann", 64, 32), sharing="logins")
    sample.uses[0].logins = 3
    assert advised(Room.for_a_newcomer(sample)).minutes == pytest.approx(60)


def test_a_user_who_is_held_to_a_quota_leaves_the_other_cores_free():
    advice = advised(room_with(("ann", 64, 8)))
    assert (advice.workers, advice.minutes) == (24, pytest.approx(20))


def test_your_own_jobs_and_your_own_quota_count():
    room = replace(room_with(("ann", 64, 26), ("me", 6, 6)), user="me")
    assert advised(room).workers == 10
    assert advised(replace(room, quota=8)).workers == 2


def test_a_quota_is_divided_among_all_your_workers_even_those_that_wait():
    room = replace(room_with(("me", 15, 4)), user="me", quota=4, workers_in_quota=15)
    assert predict(Job(core_hours=1), room, 1, 0).minutes == pytest.approx(240)


def test_a_user_who_waits_for_their_own_quota_is_slowed_by_nobody():
    sample = sample_of(("ann", 30, 30), ("bo", 64, 2))
    assert users_in(sample)[0].slows_others > 0.9
    sample.uses[1].quota = 2
    assert users_in(sample)[0].slows_others == 0


def test_a_job_of_next_to_no_time_is_refused():
    with pytest.raises(InputError, match="core_hours"):
        Job.parse({"core_hours": 5e-324})


def test_the_line_adds_only_the_nice_that_the_shell_lacks():
    assert "nice -n 6 " in advised(replace(room_with(), nice=4)).command
    assert advised(replace(room_with(), nice=15)).nice == 15


def test_a_worker_that_does_not_fit_is_refused_with_what_is_free():
    with pytest.raises(InputError, match=r"worker_memory_gb: .* only 28 GB"):
        advised(room_with(("ann", 1, 1, 100)), gb=30)


USES = st.lists(st.tuples(st.integers(1, 100), st.sampled_from([0, 0, 5, 19])), max_size=5)


def full_room(uses, sharing, available_gb=100):
    claims = [Claim(f"u{n}", n, nice, count, count) for n, (count, nice) in enumerate(uses)]
    return Room(32, available_gb, sharing, claims)


@given(USES, st.sampled_from(["workers", "logins", "users"]), st.floats(0, 1), st.floats(0, 500))
def test_no_choice_has_more_workers_than_fit(uses, sharing, share, free):
    advice = advised(full_room(uses, sharing, free), gb=share * free)
    for choice in filter(None, (advice, advice.greedy)):
        assert 1 <= choice.workers <= 32
        assert choice.workers * share * free <= free


@given(USES, st.booleans(), st.integers(1, 64), st.sampled_from([0, 10]))
def test_the_predicted_time_is_the_simulators(uses, is_fair, workers, nice):
    actors = [{"name": "me", "work": 480, "workers": workers, "nice": nice}]
    actors += [{"name": n, "work": 1e12, "workers": w, "nice": v} for n, (w, v) in enumerate(uses)]
    server = {"cores": 32, "scheduler": "per_user" if is_fair else "linux"}
    simulated = simulate({"server": server, "actors": actors}).actor("me").finished_at
    room = full_room(uses, "users" if is_fair else "workers")
    assert predict(Job(core_hours=8), room, workers, nice).minutes == pytest.approx(simulated)


def test_a_user_slows_the_others_by_what_they_would_gain_without_them():
    full = users_in(sample_of(("ann", 120, 30), ("bo", 8, 2)))
    assert [(user.name, user.slows_others) for user in full] == [("ann", 0.75), ("bo", 0.062)]
    held_back = users_in(sample_of(("ann", 8, 8), ("bo", 64, 4)))
    assert [user.slows_others for user in held_back] == [0, 0]

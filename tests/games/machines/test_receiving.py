import random

import pytest

from games.core import disk_space
from games.machines import receiving, thinning
from games.machines.dashboard import Span, now_of, past_of
from games.machines.receiving import receive
from games.machines.sources import Stored
from server_sim.errors import RefusedError
from tests.support.machines import batch_of, sample_of, seconds_sampled, seen

CALM = sample_of(("ann", 8, 8, 20))
CROWDED = sample_of(("ann", 120, 30, 60), ("bo", 8, 2, 4))


def send(machine, frozen, samples):
    """One at a time, as they are taken."""
    for sample in samples:
        frozen.shift(sample.seconds)
        machine.refresh_from_db()
        assert receive(machine.pk, batch_of([sample], machine.last_number + 1)) == 1


@pytest.mark.parametrize("seed", range(3))
def test_however_often_and_late_samples_are_sent_again_each_counts_once(machine, frozen, seed):
    rng, taken, acknowledged = random.Random(seed), 0, 0
    for _request in range(30):
        new = rng.randint(0, 3)
        taken += new
        frozen.shift(5 * new + (delay := rng.uniform(0, 20)))
        receive(machine.pk, batch_of([CALM] * (taken - acknowledged), acknowledged + 1))
        frozen.shift(-delay)
        acknowledged = rng.choice([acknowledged, taken])
    assert seconds_sampled(machine) == 5 * taken


def test_a_sample_that_has_been_thinned_is_not_taken_again(machine, frozen):
    receive(machine.pk, batch_of([CALM] * 20))
    frozen.shift(3 * 3600)
    thinning.thin(machine, seen(machine).now)
    assert receive(machine.pk, batch_of([CALM] * 21, age=3 * 3600 - 5)) == 1


def test_two_monitors_of_one_machine_do_not_double_its_time(machine, frozen):
    for number in range(1, 21):
        for stream, pause in (("one", 3), ("two", 2)):
            frozen.shift(pause)
            receive(machine.pk, batch_of([CALM], number, stream))
    assert 95 <= seconds_sampled(machine) <= 105


@pytest.mark.parametrize(("stream", "pause"), [("new", 10), ("one", 3600)])
def test_a_buffer_that_is_lost_or_restored_can_use_its_numbers_again(
    machine, frozen, stream, pause
):
    receive(machine.pk, batch_of([CALM] * 5))
    frozen.shift(pause)
    assert receive(machine.pk, batch_of([CALM], 1, stream)) == 1


def test_a_backlog_is_kept_though_another_monitor_has_sent_a_later_sample(machine, frozen):
    receive(machine.pk, batch_of([CALM], stream="trial", age=100))
    for first, age in ((1, 400), (1, 400), (21, 300)):
        receive(machine.pk, batch_of([CROWDED] * 20, first, age=age))
    assert (seen(machine).latest(), machine.sampled_until) == (CALM, seen(machine).now - 100)
    receive(machine.pk, batch_of([CROWDED] * 60, 41))
    assert (seconds_sampled(machine), seen(machine).latest()) == (500, CROWDED)


def test_one_sample_that_was_held_up_does_not_keep_a_machine_live(machine, frozen):
    receive(machine.pk, batch_of([sample_of(seconds=1200)]).model_copy(update={"interval": 5}))
    frozen.shift(20)
    assert now_of(seen(machine)).status == "silent"


def test_without_names_the_order_of_equal_users_says_nothing_of_their_names(machine):
    machine.users["names"] = ["cy", "ann", "bo"]
    machine.save()
    receive(machine.pk, batch_of([sample_of(("ann", 1, 1), ("bo", 1, 1), ("cy", 1, 1))]))
    machine.refresh_from_db()
    users = now_of(Stored(machine, is_own=False)).load.users
    assert [each.name for each in users] == ["User 1", "User 2", "User 3"]


def test_a_machine_is_new_then_live_then_silent_and_a_backlog_is_not_live(machine, frozen):
    assert now_of(seen(machine)).status == "new"
    send(machine, frozen, [CALM])
    assert now_of(seen(machine)).load.users[0].name == "ann"
    frozen.shift(600)
    receive(machine.pk, batch_of([CALM], 2, age=595))
    now = now_of(seen(machine))
    assert (now.status, now.load) == ("silent", None)
    assert past_of(seen(machine), Span(seconds=605)).plots.silences == [(now.time - 595, now.time)]


def test_the_wait_for_the_next_sample_is_no_silence(machine, frozen):
    send(machine, frozen, [sample_of(seconds=60)])
    frozen.shift(50)
    assert past_of(seen(machine), Span(seconds=100)).plots.silences == []


@pytest.mark.parametrize("is_a_backlog", [False, True])
def test_episodes_are_joined_over_a_short_pause_and_a_moment_is_none(machine, frozen, is_a_backlog):
    samples = [CROWDED] * 8 + [CALM] * 4 + [CROWDED] * 8 + [CALM] * 30 + [CROWDED] * 2
    if is_a_backlog:
        receive(machine.pk, batch_of(samples))
    else:
        send(machine, frozen, samples)
    [episode] = past_of(seen(machine), Span()).episodes
    assert (episode.end - episode.start, episode.what[:15]) == (100, "bo got only 25%")


def test_users_past_the_limit_share_one_name(machine, monkeypatch):
    monkeypatch.setattr(receiving, "MAX_USERS", 2)
    receive(machine.pk, batch_of([sample_of(*((f"u{n}", 1, 1) for n in range(5)))]))
    largest = now_of(seen(machine)).load.users[0]
    assert (largest.name, largest.cores_used) == ("(further users)", 3)


def test_samples_do_not_take_the_last_of_the_disk(machine, monkeypatch):
    monkeypatch.setattr(disk_space, "free_bytes", lambda: 10**8)
    with pytest.raises(RefusedError, match="disk"):
        receive(machine.pk, batch_of([CALM]))

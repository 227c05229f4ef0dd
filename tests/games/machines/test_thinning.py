import pytest

from games.experiments.models import Run
from games.machines import thinning
from games.machines.dashboard import Span, past_of
from games.machines.models import Block
from games.machines.receiving import receive
from server_sim.traces.usage import DAY, HOUR
from tests.support.machines import batch_of, sample_of, seconds_sampled, seen

CROWDED = sample_of(("ann", 120, 30, 60), ("bo", 8, 2, 4))


@pytest.fixture
def sampled(machine):
    """Twenty minutes."""
    for first, age in ((1, 600), (121, 0)):
        receive(machine.pk, batch_of([CROWDED] * 120, first, age=age))
    return machine


@pytest.mark.parametrize(
    ("age", "frames"), [(HOUR, 240), (3 * HOUR, 20), (8 * DAY, 4), (92 * DAY, 1), (399 * DAY, 1)]
)
def test_old_samples_become_means_and_keep_their_episodes(sampled, frozen, work, age, frames):
    frozen.shift(age)
    thinning.queue_if_due()
    work()
    assert (len(seen(sampled).history(0, 1e10)[0].frames), seconds_sampled(sampled)) == (
        frames,
        1200,
    )
    past = past_of(seen(sampled), Span(seconds=400 * DAY))
    assert ([each.cores for each in past.plots.layers], past.episode_count) == ([[30], [2]], 1)


def test_after_the_stated_time_nothing_is_left(sampled, frozen):
    frozen.shift(401 * DAY)
    thinning.thin(sampled, seen(sampled).now)
    assert (sampled.blocks.count(), sampled.episodes.count()) == (0, 0)


def test_two_workers_that_thin_the_same_samples_do_not_double_them(sampled, frozen, monkeypatch):
    frozen.shift(3 * HOUR)
    joined = thinning.History.joined

    def while_another_thins(parts):
        monkeypatch.undo()
        thinning.thin(sampled, seen(sampled).now)
        return joined(parts)

    monkeypatch.setattr(thinning.History, "joined", while_another_thins)
    thinning.thin(sampled, seen(sampled).now)
    assert (seconds_sampled(sampled), set(Block.objects.values_list("step"))) == (1200, {(60,)})


def test_one_run_thins_in_ten_minutes_and_old_runs_do_not_pile_up(machine, frozen, work):
    made = set()
    for _minute in range(25):
        thinning.queue_if_due()
        work()
        made |= {Run.objects.get().uid}
        frozen.shift(60)
    assert len(made) == 3

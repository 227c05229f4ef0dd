import pytest

from games.accounts.models import Visitor
from games.experiments import execution, runs
from games.experiments.models import Run
from games.experiments.requeue import requeue_lost_runs
from games.experiments.run_kinds.sweep import KIND
from server_sim import Sweep, sweep
from tests.support.scenarios import essay

pytestmark = pytest.mark.django_db(transaction=True)

PLAN = Sweep.parse(
    {
        "scenario": essay(heavy={"work_spread": 0.2}),
        "axes": [{"parameter": "actors[0].workers", "values": [8, 16, 32, 64, 96]}],
        "seeds": 2,
    }
)


@pytest.fixture
def whole(queued, frozen, monkeypatch):
    monkeypatch.setattr("games.experiments.run_kinds.sweep.JOBS_WORTH_A_PART", 7)
    return runs.submit(Visitor("me"), KIND, PLAN)


def test_parts_finished_in_any_order_join_to_the_whole(whole, queued, work):
    assert len(queued) == 3
    execution.execute(queued.pop())
    assert runs.snapshot(whole.pk)["progress"] == pytest.approx(1 / 3)
    work()
    assert runs.result_of(whole).points == sweep(PLAN)
    assert list(Run.objects.values_list("status", "title")) == [
        ("done", "A: Workers × 2 seeds · 2 jobs on 32 cores")
    ]


def test_cancelling_leaves_nothing_for_the_workers(whole, queued, work):
    execution.execute(queued.pop())
    runs.cancel(whole.pk)
    work()
    assert list(Run.objects.values_list("status", "digest")) == [("cancelled", "")]


def test_one_failed_part_fails_the_whole(whole, work, monkeypatch):
    monkeypatch.setattr(Sweep, "run", lambda *arguments: 1 / 0)
    work()
    assert list(Run.objects.values_list("status", flat=True)) == ["failed"]


def test_after_a_restart_only_the_unfinished_parts_are_run(whole, queued, work):
    done = queued.pop()
    execution.execute(done)
    queued.clear()
    requeue_lost_runs(after_restart=True)
    assert len(queued) == 2
    assert done not in queued
    work()
    assert runs.snapshot(whole.pk)["status"] == "done"

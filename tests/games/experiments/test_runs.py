from dataclasses import replace

import pytest

from games.accounts.models import Visitor
from games.experiments import execution, run_kinds, runs
from games.experiments.models import Run
from games.experiments.requeue import MAX_WORKERS_LOST, requeue_lost_runs
from games.experiments.run_kinds import simulation
from server_sim import Scenario
from server_sim.errors import RefusedError
from tests.support.scenarios import job

pytestmark = pytest.mark.django_db(transaction=True)

SCENARIO = Scenario.parse({"server": {"cores": 32}, "actors": [job("A", 3200, 32)]})


def submit():
    return runs.submit(Visitor("me"), simulation.KIND, SCENARIO, "a run")


@pytest.fixture
def run(queued, frozen):
    return submit()


@pytest.fixture
def meanwhile(monkeypatch):
    """Makes something happen while a worker is in the middle of a run."""
    real = simulation.KIND

    def install(happen):
        def execute(*arguments):
            happen()
            return real.execute(*arguments)

        monkeypatch.setitem(run_kinds._kinds(), real.name, replace(real, execute=execute))

    return install


def test_a_run_delivered_twice_is_carried_out_once(run, queued):
    assert queued == [run.pk]
    execution.execute(run.pk)
    execution.execute(run.pk)
    run.refresh_from_db()
    assert (run.status, run.attempt) == ("done", 1)
    assert runs.snapshot(run.pk)["display"]["summary"]["duration"] == 100


def test_a_cancelled_run_stays_cancelled(run, meanwhile):
    meanwhile(lambda: runs.cancel(run.pk))
    execution.execute(run.pk)
    run.refresh_from_db()
    assert (run.status, run.documents.filter(part="result").exists()) == ("cancelled", False)


def test_a_crash_fails_the_run_and_shows_no_internals(run, meanwhile):
    meanwhile(lambda: 1 / 0)
    execution.execute(run.pk)
    shown = runs.snapshot(run.pk)
    assert shown["status"] == "failed"
    assert "division" not in shown["error"]


def test_a_silent_worker_loses_its_run(run, queued, frozen, meanwhile):
    def fall_silent():
        frozen.shift(10)
        requeue_lost_runs()
        assert queued == [run.pk]
        frozen.shift(10)
        requeue_lost_runs()

    meanwhile(fall_silent)
    execution.execute(run.pk)
    assert (runs.snapshot(run.pk)["status"], queued) == ("queued", [run.pk, run.pk])


def test_a_run_that_kills_every_worker_is_given_up(run, frozen):
    Run.objects.update(status="running", workers_lost=MAX_WORKERS_LOST - 1)
    frozen.shift(20)
    requeue_lost_runs()
    assert runs.snapshot(run.pk)["status"] == "failed"


def test_restarting_the_server_is_not_held_against_a_run(run):
    for _restart in range(2 * MAX_WORKERS_LOST):
        Run.objects.update(status="running")
        requeue_lost_runs(after_restart=True)
    assert runs.snapshot(run.pk)["status"] == "queued"


def test_a_lost_message_is_sent_again(run, queued, frozen):
    frozen.shift(61)
    requeue_lost_runs()
    assert queued == [run.pk, run.pk]


def test_one_visitor_cannot_fill_the_queue(queued):
    for _run in range(runs.MAX_UNFINISHED):
        submit()
    with pytest.raises(RefusedError, match="20 runs under way"):
        submit()

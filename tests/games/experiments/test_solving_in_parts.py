import pytest

from games.accounts.models import Visitor
from games.experiments import execution, runs
from games.experiments.models import Run
from games.experiments.run_kinds import solution
from server_sim.theory import GameProblem, solve
from server_sim.theory.normal_form import compiled_walk, nash
from tests.support.games import random_game

pytestmark = pytest.mark.django_db(transaction=True)

PROBLEM = GameProblem(game=random_game(0, 12, 12, 9))


@pytest.fixture
def whole(queued, monkeypatch):
    monkeypatch.setattr(solution, "WORK_WORTH_A_PART", 1_000_000)
    monkeypatch.setattr(compiled_walk, "BRANCHES", 50)
    return runs.submit(Visitor("me"), solution.KIND, PROBLEM)


def finish(whole, queued):
    while queued:
        execution.execute(queued.pop())
    whole.refresh_from_db()


def test_a_solve_in_parts_gives_the_same_solution_as_in_one(whole, queued):
    assert len(queued) == 4
    execution.execute(queued.pop())
    assert Run.objects.get(pk=whole.pk).progress == 0.25
    finish(whole, queued)
    assert runs.result_of(whole).model_dump_json() == solve(PROBLEM).model_dump_json()
    assert not whole.parts.exists()


def test_the_limit_on_equilibria_holds_for_all_the_parts_together(whole, queued, monkeypatch):
    monkeypatch.setattr(nash, "MAX_EQUILIBRIA", len(solve(PROBLEM).equilibria) - 1)
    finish(whole, queued)
    assert (whole.status, "extreme equilibria" in whole.error) == ("failed", True)

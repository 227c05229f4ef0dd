"""Example games, and the servers that the game is calibrated on. Each comes with its title."""

from fractions import Fraction
from typing import Any

from server_sim.i18n import Phrase
from server_sim.i18n import phrase as _
from server_sim.theory.normal_form.demand_game import DemandGame
from server_sim.theory.normal_form.game import Game
from server_sim.theory.problem import GameProblem
from server_sim.theory.server_game.definition import ServerGame

_SHUTDOWN = _(
    "A move is a number of workers on 4 cores. “inf” asks for so many that the server stops."
)
_DEMAND = _(
    "A move is a number of workers. When there are more than the 4 cores, those are split in "
    "proportion."
)


def example_games() -> dict[str, tuple[Phrase, GameProblem]]:
    free, charged = DemandGame(), DemandGame(charge=Fraction(1, 10))
    moves = ("1", "2", "4", "inf")
    heavy = [[1, 1, 1, 0], [2, 2, 2, 0], ["3.5", "3.2", 4, 0], [0, 0, 0, 0]]
    needs, idle = (
        Game.parse(
            {"rows": moves, "columns": moves, "A": heavy, "B": light, "note": str(_SHUTDOWN)}
        )
        for light in ([[10, 10, 0, 0], [10, 10, 0, 0], [1, 2, 0, 0], [0] * 4], [[0] * 4] * 4)
    )

    def demanding(demand: DemandGame) -> GameProblem:
        game = demand.game((1, 2, 4)).model_copy(update={"note": str(_DEMAND)})
        return GameProblem(game=game, demand=demand)

    return {
        "b-needs": (_("B needs the server"), GameProblem(game=needs, order="in_turn", rounds=1)),
        "b-idle": (_("B is idle"), GameProblem(game=idle, order="in_turn", rounds=1)),
        "private-need": (
            _("Only B knows its need"),
            GameProblem(game=needs, idle=idle, order="in_turn", rounds=1),
        ),
        "demand": (_("Asking for more of 4 cores"), demanding(free)),
        "demand-charged": (_("Asking for more, at 0.1 a worker"), demanding(charged)),
    }


def reference_servers() -> dict[str, tuple[Phrase, ServerGame]]:
    usual = (8, 16, 32, 64, 96)
    doubled = _commons([2 * each for each in usual], work=6400, cores=64, memory_gb=256)
    return {
        "reference": (_("The game’s server: 32 cores, 128 GB"), _commons(usual)),
        "doubled": (_("Twice the server, and twice A’s work"), doubled),
        "tiny-workers": (_("Workers of 0.01 GB"), _commons((*usual, 960, 6720), worker_gb=0.01)),
        "refusing": (
            _("Workers of 2 GB, and jobs wait for memory"),
            _commons((8, 16, 32, 48, 60), worker_gb=2, when_memory_is_full="refuse"),
        ),
    }


def _commons(menu: Any, work: int = 3200, worker_gb: float = 1, **server: object) -> ServerGame:
    memory = {"worker_memory_gb": worker_gb, "product_memory_gb": 4}
    scenario = {
        "server": {"cores": 32, "memory_gb": 128, "when_memory_is_full": "swap", **server},
        "actors": [
            {"name": "A", "role": "A", "work": work, "workers": 32, **memory},
            {"name": "B", "role": "B", "work": 1600, "workers": 16, **memory},
        ],
    }
    menus = {"heavy_workers": menu, "light_workers": (8, 16)}
    return ServerGame.parse({"scenario": scenario, "par_work": 3200, **menus})

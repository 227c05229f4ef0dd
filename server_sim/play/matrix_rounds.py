"""A round of a lesson whose points come from a table. Its plot is drawn from those points."""

from collections.abc import Sequence
from dataclasses import dataclass

from server_sim.engine.timeline import Band, Timeline
from server_sim.play.choices import Role
from server_sim.play.payoffs import PayoffMatrix
from server_sim.play.rules import Rules
from server_sim.policies import Policy
from server_sim.results import Chart


@dataclass(frozen=True)
class Share:
    """`done` is the payoff as a share of the most that this role can get."""

    workers: int
    payoff: float
    done: float
    cores: float


@dataclass(frozen=True)
class Cell:
    rules: Rules
    heavy: Share
    light: Share

    def chart(self) -> Chart:
        ticks = self.rules.ticks
        bands = [
            Band(
                name=name,
                role=name,
                cores=[share.cores],
                memory_from_gb=[0],
                memory_to_gb=[0],
                work_left_from=[share.cores * ticks],
                work_left_to=[0],
            )
            for name, share in (("A", self.heavy), ("B", self.light))
        ]
        return Chart(
            timeline=Timeline(
                cores=self.rules.server.cores,
                memory_gb=None,
                edges=[0, ticks],
                bands=bands,
                cores_lost_to_swap=[0],
                outages=[],
            )
        )


def cell_of(
    rules: Rules, table: PayoffMatrix, policies: Sequence[Policy], heavy: int, light: int
) -> Cell:
    """A gets a core for each of its points. B gets what is left, if its job gains from it."""
    row = _place(table.rows, heavy, policies, Role.A)
    column = _place(table.columns, light, policies, Role.B)
    own, other = float(table.heavy[row][column]), float(table.light[row][column])
    most, most_of_other = (float(max(map(max, each))) for each in (table.heavy, table.light))
    size = rules.server.cores
    cores = min(max(own, 0) * size / max(most, size), table.rows[row])
    left = min(size - cores, table.columns[column]) if other > 0 else 0.0
    return Cell(
        rules,
        Share(table.rows[row], own, own / most if own > 0 else 0, cores),
        Share(table.columns[column], other, other / most_of_other if other > 0 else 0, left),
    )


def _place(counts: Sequence[int], asked: int, policies: Sequence[Policy], role: Role) -> int:
    """Of the most workers that are asked for and allowed, or else of the fewest."""
    caps = [p.workers_after_cap(asked) for p in policies if p.applies_to in (None, role)]
    return max(0, sum(count <= min([asked, *caps]) for count in counts) - 1)

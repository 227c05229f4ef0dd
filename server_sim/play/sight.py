"""What each role may know. Every secret is kept or told here, and nowhere else."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from server_sim.engine.limits import Penalty
from server_sim.engine.spec import Server
from server_sim.play.choices import Choice, Role
from server_sim.play.rounds import RoundState
from server_sim.play.rules import Rules


@dataclass(frozen=True)
class Sight:
    """A round as one role sees it. What the role may not know is None, or left out."""

    role: Role | None
    number: int
    levers: frozenset[str]
    server: Server
    server_down: bool
    penalties: tuple[Penalty, ...]
    worker_memory_factor: float
    need: bool | None
    urgency: int | None
    moves: Mapping[Role, Choice]
    scores: Mapping[Role, float]

    def to_json(self) -> dict[str, Any]:
        return {
            "number": self.number,
            "levers": sorted(self.levers),
            "cores": self.server.cores,
            "memory_gb": self.server.memory_gb,
            "penalties": [{"role": p.user, "cores": p.cores} for p in self.penalties if p.tier],
            "server_down": self.server_down,
            "need": self.need,
            "urgency": self.urgency,
            "moves": {role.value: choice.to_json() for role, choice in self.moves.items()},
            "scores": {role.value: score for role, score in self.scores.items()},
        }


def see(
    rules: Rules,
    state: RoundState,
    role: Role | None,
    scores: Mapping[Role, float] | None = None,
    *,
    game_over: bool = False,
) -> Sight:
    """`scores` are given once the round is scored. A role of None is an onlooker."""
    told = scores is not None and (game_over or rules.secrets_last == "round")
    return Sight(
        role=role,
        number=state.number,
        levers=state.levers,
        server=rules.server_with(state.levers),
        server_down=state.server_down,
        penalties=state.penalties,
        worker_memory_factor=state.draw.worker_memory_factor,
        need=state.draw.need if told or role == Role.B else None,
        urgency=state.draw.urgency if told or role == Role.A else None,
        moves={
            mover: choice
            for mover, choice in state.moves.items()
            if mover != Role.LA or role == Role.LA or scores is not None
        },
        scores=visible_scores(rules, scores or {}, role, game_over=game_over),
    )


def visible_scores(
    rules: Rules, scores: Mapping[Role, float], role: Role | None, *, game_over: bool
) -> dict[Role, float]:
    """A user's score gives away that user's secret, and LA's gives away both."""
    if game_over or rules.secrets_last == "round":
        return dict(scores)
    return {owner: score for owner, score in scores.items() if owner == role != Role.LA}

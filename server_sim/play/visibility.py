"""What each seat may know of a round. Every secret is kept or told here, and nowhere else."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from server_sim.engine.limits import Penalty
from server_sim.play.choices import Choice, Role, role_of
from server_sim.play.rounds import RoundState
from server_sim.play.rules import Rules


@dataclass(frozen=True)
class Observation:
    """A round as one seat sees it. What the seat may not know is None, or is left out.

    Attributes:
        seat: The seat, such as "A" or "B2". None for an onlooker.
        role: That seat's role.
        number: The round's number. The practice round is 0.
        levers: The keys of the levers that are on.
        server_down: Whether the server is shut down for this round.
        penalties: The penalties that are in force.
        worker_memory_factor: What each worker's memory is multiplied by in this round.
        need: Whether B has a job.
        needs: The same for each of several Bs, by seat.
        urgency: How many times A's points count.
        is_refused: Whether A's request was refused.
        moves: The moves made so far, by seat.
        scores: The round's points by seat, once it is over.
    """

    seat: str | None
    role: Role | None
    number: int
    levers: frozenset[str]
    server_down: bool
    penalties: tuple[Penalty, ...]
    worker_memory_factor: float
    # A B's own, and for the others the first B's.
    need: bool | None
    needs: Mapping[str, bool | None]
    urgency: int | None
    is_refused: bool
    moves: Mapping[str, Choice]
    scores: Mapping[str, float]

    def to_json(self) -> dict[str, Any]:
        """Returns it as plain data, for a browser."""
        return {
            "number": self.number,
            "levers": sorted(self.levers),
            "penalties": [{"role": p.user, "cores": p.cores} for p in self.penalties if p.tier],
            "server_down": self.server_down,
            "need": self.need,
            "needs": dict(self.needs),
            "urgency": self.urgency,
            "moves": {str(turn): choice.to_json() for turn, choice in self.moves.items()},
            "scores": dict(self.scores),
        }


def observe(
    rules: Rules,
    state: RoundState,
    seat: str | None,
    scores: Mapping[str, float] | None = None,
    *,
    game_over: bool = False,
) -> Observation:
    """`scores` are given once the round is scored. A seat of None is an onlooker's."""
    told = scores is not None and (game_over or rules.secrets_last == "round")
    drawn = zip(rules.light_seats, state.draw.needs, strict=True)
    needs = {owner: need if told or owner == seat else None for owner, need in drawn}

    def is_shown(turn: str) -> bool:
        # LA, and each of several Bs, moves unseen by those who are still deciding.
        is_unseen = turn == Role.LA or (turn in needs and len(needs) > 1)
        return turn == seat or scores is not None or not is_unseen

    return Observation(
        seat=seat,
        role=role_of(seat) if seat else None,
        number=state.number,
        levers=state.levers,
        server_down=state.server_down,
        penalties=state.penalties,
        worker_memory_factor=state.draw.worker_memory_factor,
        need=needs.get(seat or "", needs["B"]),
        needs=needs,
        urgency=state.draw.urgency if told or seat == Role.A else None,
        is_refused=state.is_refused,
        moves={turn: choice for turn, choice in state.moves.items() if is_shown(turn)},
        scores=visible_scores(rules, scores or {}, seat, game_over=game_over),
    )


def visible_scores(
    rules: Rules, scores: Mapping[str, float], seat: str | None, *, game_over: bool
) -> dict[str, float]:
    """A user's score gives away that user's secret, and LA's gives away them all."""
    if game_over or rules.secrets_last == "round":
        return dict(scores)
    return {owner: score for owner, score in scores.items() if owner == seat != Role.LA}

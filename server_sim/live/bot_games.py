"""What comes of a live game when bots play it under fixed rules."""

from dataclasses import dataclass
from statistics import fmean

from server_sim.live import action_rules, bots
from server_sim.live.allocation import AllocatorCache
from server_sim.live.game import LiveGame
from server_sim.live.users import User
from server_sim.play.bots import Lineup
from server_sim.play.choices import Role

SELFISH = Lineup(la="hands_off")


@dataclass(frozen=True)
class Outlook:
    """Points are means over a role. `first_heavy` is of one A, who may play unlike the rest."""

    heavy: float
    light: float
    administrator: float
    first_heavy: float
    on_time: float | None
    idle: float


def outlook(
    settings: AllocatorCache,
    levers: frozenset[str],
    lineup: Lineup = SELFISH,
    *,
    first_heavy: str | None = None,
    seed: int = 0,
    until: int | None = None,
) -> Outlook:
    """`first_heavy` names the bot of the first A alone."""
    game, used = LiveGame(settings, seed), 0.0
    game.open(1)
    game.set_levers(levers)
    first, *rest = game.users
    own = lineup.model_copy(update={"a": first_heavy or lineup.a})
    while not game.is_over and game.tick != until:
        actions = [*bots.bot_actions(game, lineup, [first])]
        actions += bots.bot_actions(game, own, [*rest, Role.LA])
        for entry in actions:
            action_rules.apply(game, entry)
        game.advance()
        used += sum(game.samples[-1][: len(game.layers)]) / game.setting.server.cores
    game.is_over = True
    heavy, light = ([u for u in game.users.values() if u.role == role] for role in (Role.A, Role.B))
    return Outlook(
        heavy=fmean(map(game.points_of, heavy)),
        light=fmean(map(game.points_of, light)),
        administrator=game.points()["LA"],
        first_heavy=game.points_of(game.users[first]),
        on_time=share_on_time(light),
        idle=1 - used / max(game.tick, 1),
    )


def share_on_time(users: list[User]) -> float | None:
    finished = sum(user.tally.finished for user in users)
    jobs = finished + sum(user.tally.missed for user in users)
    return finished / jobs if jobs else None

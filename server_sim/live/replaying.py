"""A game played again from its log."""

from collections.abc import Iterable, Iterator

from server_sim.live import action_rules, visibility
from server_sim.live.actions import LogEntry
from server_sim.live.game import LiveGame


def ticks_of(game: LiveGame, entries: Iterable[LogEntry], until: int) -> Iterator[None]:
    """Pauses after each tick. The game is over at the end, as it is when a teacher ends it."""
    for entry in entries:
        yield from _play_to(game, min(entry.tick, until))
        if entry.tick <= until:
            action_rules.apply(game, entry)
    yield from _play_to(game, until)
    game.is_over = True


def replay_log(game: LiveGame, entries: Iterable[LogEntry], until: int) -> LiveGame:
    for _tick in ticks_of(game, entries, until):
        pass
    return game


def frames(game: LiveGame, entries: Iterable[LogEntry], until: int) -> visibility.Json:
    """The sample of every tick, and what all saw at each second and at the end."""
    samples, stills = [], []
    for _tick in ticks_of(game, entries, until):
        samples.append(visibility.rounded(game.samples[-1]))
        if game.tick % game.live.ticks_per_second == 0 and game.tick < until:
            stills.append({"tick": game.tick, **visibility.seen_by_all(game)})
    stills.append({"tick": game.tick, **visibility.seen_by_all(game)})
    return {"layers": game.layers, "samples": samples, "stills": stills}


def _play_to(game: LiveGame, tick: int) -> Iterator[None]:
    while game.tick < tick and not game.is_over:
        game.advance()
        yield

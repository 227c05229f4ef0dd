"""One web process's copy of a live part. It only ever takes in what has been committed."""

import time
from collections import deque
from collections.abc import Iterable
from datetime import timedelta
from typing import NamedTuple

from django.utils import timezone

from games.classroom.models import OFFLINE_AFTER, Clock, Part, Player, Room, Seat
from games.classroom.models.live import server_of, user_of
from games.classroom.queries import raw_sql
from games.core import sql
from server_sim.live import action_rules, visibility
from server_sim.live.actions import LogEntry
from server_sim.live.game import LiveGame
from server_sim.play.hints import Hints

RELOAD_SEATS_EVERY = timedelta(seconds=2)


class SeatedPlayer(NamedTuple):
    server: int
    user: str
    is_here: bool


class ServerReplica:
    def __init__(self, game: LiveGame, treatment: int) -> None:
        self.game, self.treatment = game, treatment
        self.forecasts = visibility.Forecasts(game)
        self.waiting: deque[LogEntry] = deque()
        self._actions_applied = 0
        self._seen: tuple[object, visibility.Json] = None, {}

    @property
    def version(self) -> object:
        return self.game.tick, self._actions_applied, self.game.is_over

    def catch_up(self, tick: int, has_ended: bool, give_up_at: float) -> bool:
        game, waiting = self.game, self.waiting
        while waiting or (game.tick < tick and not game.is_over):
            if time.perf_counter() > give_up_at:
                return False
            if waiting and (waiting[0].tick <= game.tick or game.is_over):
                action_rules.apply(game, waiting.popleft())
                self._actions_applied += 1
            else:
                game.advance()
        game.is_over |= has_ended
        return True

    def seen_by_all(self) -> visibility.Json:
        if self._seen[0] != self.version:
            self._seen = self.version, visibility.seen_by_all(self.game)
        return self._seen[1]


class Replica:
    def __init__(self, part_id: int) -> None:
        self.part = sql.get(Part, part_id)
        room = sql.get(Room, self.part.room_id)
        assert self.part.setup.live is not None
        self.live, self._seed, self.is_solo = (
            self.part.setup.live,
            self.part.seed_in(room),
            room.is_solo,
        )
        self.hints = Hints(room.hints)
        self.clock, self.is_playing, self.has_ended = Clock(part_id=part_id), False, False
        self.awaits_scores = False
        self.servers: dict[int, ServerReplica] = {}
        self.seated_players: dict[int, SeatedPlayer] = {}
        self.needed_at = time.monotonic()
        self._actions_read, self._reload_seats_at = 0, timezone.now()

    def follow(self, clock: Clock) -> None:
        """Reads the actions that this state of the clock counts."""
        self.clock = clock
        if clock.action_count > self._actions_read:
            new = raw_sql.actions_between(self.part.pk, self._actions_read, clock.action_count)
            if {row.server for row in new} - self.servers.keys():
                self.reload_seats()
            for row in sorted(new, key=lambda row: row.place):
                self.servers[row.server].waiting.append(row.entry)
            self._actions_read = clock.action_count
        if timezone.now() >= self._reload_seats_at:
            self.reload_seats()

    def catch_up(self, numbers: Iterable[int], give_up_at: float = float("inf")) -> bool:
        tick, has_ended = self.clock.tick, self.has_ended
        return all(self.servers[n].catch_up(tick, has_ended, give_up_at) for n in numbers)

    def reload_seats(self) -> None:
        part, here_after = self.part, timezone.now() - OFFLINE_AFTER
        groups = raw_sql.groups_in_part(part.pk)
        for number, treatment in groups.values():
            if (server := server_of(part, number)) not in self.servers:
                game = LiveGame(part.games[treatment - 1].settings, self._seed, server)
                self.servers[server] = ServerReplica(game, treatment)
        seats = [seat for seat in sql.select(Seat, group_id=groups) if seat.player_id]
        players = sql.select(Player, id=[seat.player_id or 0 for seat in seats])
        here = {player.pk for player in players if self.is_solo or player.last_seen > here_after}
        self.seated_players = {
            seat.player_id or 0: SeatedPlayer(
                server_of(part, number := groups[seat.group_id][0]),
                user_of(part, number, seat.role),
                seat.player_id in here,
            )
            for seat in seats
        }
        self._reload_seats_at = timezone.now() + RELOAD_SEATS_EVERY

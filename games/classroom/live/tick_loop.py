"""The tick loop of live lessons: following their logs, advancing their clocks, storing actions.

Each web process with an audience replays the games from the database, so none needs a message.
"""

import logging
import secrets
import threading
import time
from collections import defaultdict
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta

from django.core.exceptions import ObjectDoesNotExist
from django.db import InterfaceError, OperationalError, transaction
from django.utils import timezone

from games.classroom.group_state import GroupState
from games.classroom.live.replica import Replica
from games.classroom.live.viewers import Viewer
from games.classroom.models import WHOLE_CLASS, Clock, Group, Move, Room, live
from games.classroom.queries import raw_sql
from games.classroom.services.locking import lock_groups
from games.classroom.services.play import action_log
from games.classroom.services.rooms.room_transaction import change_room
from games.core import sql
from server_sim.errors import RefusedError
from server_sim.i18n import phrase as _
from server_sim.live import action_rules, bots
from server_sim.live.actions import ActionKind, LiveAction
from server_sim.play.choices import Role

LEASE = timedelta(seconds=2)
# A process that has just started replays for so long at a time, and serves moves between.
SECONDS_TO_CATCH_UP = 0.05
# In each tick of a part. A bot that gets no time looks again a second later.
SECONDS_FOR_BOTS = 0.08
SECONDS_KEPT_UNWATCHED = 30

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class ActionRequest:
    """With no player, it is the teacher's."""

    part_id: int
    player_id: int | None
    action: LiveAction


class TickLoop:
    def __init__(self) -> None:
        self._name, self._lock = secrets.token_hex(8), threading.RLock()
        self._replicas: dict[int, Replica] = {}

    def step(self, viewers: Sequence[Viewer]) -> list[tuple[Viewer, str]]:
        """Moves on whatever is due, and returns a frame for each viewer that has news."""
        audiences: dict[int, list[Viewer]] = defaultdict(list)
        for viewer in viewers:
            audiences[viewer.part_id].append(viewer)
        with self._lock:
            give_up_at = time.perf_counter() + SECONDS_TO_CATCH_UP
            replicas = self._follow(audiences, lock=False)
            ready = [
                replica
                for pk, replica in replicas.items()
                if self._catch_up(replica, audiences[pk], give_up_at)
            ]
            self._tick([each.part.pk for each in ready if self._is_due(each)])
            frames = []
            for replica in ready:
                audience = audiences[replica.part.pk]
                if self._catch_up(replica, audience, float("inf")):
                    frames += [(v, frame) for v in audience if (frame := v.frame(replica))]
            for pk in audiences.keys() - replicas.keys():
                for viewer in audiences[pk]:
                    viewer.is_done = True
        for replica in ready:
            if replica.is_playing and replica.clock.tick >= replica.live.last_tick:
                _finish(replica)
            elif replica.has_ended and replica.awaits_scores:
                _score_after_an_early_end(replica)
        return frames

    def drop_unwatched_replicas(self) -> None:
        with self._lock:
            since = time.monotonic() - SECONDS_KEPT_UNWATCHED
            self._replicas = {pk: r for pk, r in self._replicas.items() if r.needed_at > since}

    def apply_actions(self, requests: Sequence[ActionRequest]) -> list[RefusedError | None]:
        """In one transaction, which gives each action the tick that its clock then shows."""
        refusals: list[RefusedError | None] = []
        with self._lock, transaction.atomic():
            replicas = self._follow({each.part_id for each in requests}, lock=True)
            have_acted = set()
            for request in requests:
                try:
                    # A replica has not yet taken the first, so it could not judge a second.
                    if (who := (request.part_id, request.player_id)) in have_acted:
                        raise RefusedError("illegal", _("Wait a moment before the next change."))
                    _store(replicas.get(request.part_id), request)
                except RefusedError as refusal:
                    refusals.append(refusal)
                else:
                    refusals.append(None)
                    have_acted.add(who)
        return refusals

    def _follow(self, part_ids: Collection[int], *, lock: bool) -> dict[int, Replica]:
        # The end is read first, so that a part that has ended is seen with its last tick.
        standing = raw_sql.part_statuses(part_ids) if not lock else {}
        clocks = sql.select(Clock, part_id=part_ids, lock=lock)
        standing = standing or raw_sql.part_statuses(part_ids)
        found = {}
        for clock in clocks:
            with suppress(ObjectDoesNotExist, KeyError):
                if (pk := clock.part_id) not in self._replicas:
                    self._replicas[pk] = Replica(pk)
                replica = self._replicas[pk]
                replica.is_playing, replica.has_ended = standing[pk]
                replica.awaits_scores |= not replica.has_ended
                replica.needed_at = time.monotonic()
                replica.follow(clock)
                found[pk] = replica
        return found

    def _catch_up(self, replica: Replica, audience: list[Viewer], give_up_at: float) -> bool:
        """Until the end all its servers are needed, since this process may have to tick it."""
        if any(
            viewer.is_new for viewer in audience if viewer.player_id not in replica.seated_players
        ):
            replica.reload_seats()
        own = [replica.seated_players.get(viewer.player_id or 0) for viewer in audience]
        are_enough = replica.has_ended and all(own)
        numbers = (
            {seated_player.server for seated_player in own if seated_player}
            if are_enough
            else replica.servers
        )
        try:
            return replica.catch_up(numbers, give_up_at)
        except (InterfaceError, OperationalError):
            raise
        except Exception:
            # One broken game must not stop every other.
            logger.exception("Could not play part %s on", replica.part.pk)
            for viewer in audience:
                viewer.is_done = True
            del self._replicas[replica.part.pk]
            return False

    def _is_due(self, replica: Replica) -> bool:
        clock = replica.clock
        due_at = clock.due_at if clock.holder in ("", self._name) else clock.due_at + LEASE
        return (
            replica.is_playing and clock.tick < replica.live.last_tick and due_at <= timezone.now()
        )

    def _tick(self, part_ids: list[int]) -> None:
        if not part_ids:
            return
        with transaction.atomic():
            for replica in filter(self._is_due, self._follow(part_ids, lock=True).values()):
                clock, now = sql.get(Clock, replica.clock.pk), timezone.now()
                if now > clock.due_at + LEASE:
                    clock.due_at = now + action_log.COUNTDOWN
                else:
                    replica.catch_up(replica.servers)
                    _let_bots_play(replica, clock)
                    clock.tick += 1
                    # A tick that is late is not made up for with a burst.
                    step = timedelta(seconds=1 / replica.live.ticks_per_second)
                    clock.due_at = max(clock.due_at + step, now + step / 2)
                clock.holder = self._name
                sql.update(clock, "tick", "due_at", "holder")
        self._follow(part_ids, lock=False)


def _store(replica: Replica | None, request: ActionRequest) -> None:
    if replica is None or replica.has_ended or replica.clock.action_count >= action_log.MAX_ACTIONS:
        raise RefusedError("ended", _("The game is over."))
    if not replica.is_playing:
        raise RefusedError("paused", _("The game is paused."))
    if request.player_id is None:
        number, user = (WHOLE_CLASS if replica.live.whole_class else None), Role.LA.value
    else:
        number, user = _seat_of(replica, request.player_id)
    if number not in replica.servers or request.action.kind == ActionKind.OPEN:
        raise RefusedError("no_seat", _("You have no seat in a game."))
    replica.catch_up([number])
    action_rules.check(replica.servers[number].game, user, request.action)
    action_log.append(
        replica.clock, number, user, request.action, Move.Source.PLAYER, request.player_id
    )


def _seat_of(replica: Replica, player_id: int) -> tuple[int | None, str]:
    """From the database, since the student may just have been removed."""
    if not (found := raw_sql.seat_in_part(player_id, replica.part.pk)):
        return None, ""
    group, seat = found
    return live.server_of(replica.part, group), live.user_of(replica.part, group, seat)


def _let_bots_play(replica: Replica, clock: Clock) -> None:
    """In the empty seats, and for those who have left. A class's levers are its teacher's."""
    seated: dict[int, dict[str, int]] = defaultdict(dict)
    here: dict[int, set[str]] = defaultdict(set)
    for pk, seated_player in replica.seated_players.items():
        seated[seated_player.server][seated_player.user] = pk
        if seated_player.is_here:
            here[seated_player.server].add(seated_player.user)
    if replica.live.whole_class and not replica.is_solo:
        here[WHOLE_CLASS].add(Role.LA)
    give_up_at = time.thread_time() + SECONDS_FOR_BOTS
    for number, server in replica.servers.items():
        lineup = replica.part.games[server.treatment - 1].lesson.bots
        try:
            entries = list(
                bots.bot_actions(
                    server.game, lineup, here[number], lambda: time.thread_time() < give_up_at
                )
            )
        except Exception:
            logger.exception("A bot failed in part %s", replica.part.pk)
            continue
        for _tick, user, action in entries:
            player_id = seated[number].get(user)
            source = Move.Source.TIMEOUT if player_id else Move.Source.BOT
            action_log.append(clock, number, user, action, source, player_id)


def _finish(replica: Replica) -> None:
    """Any number of processes may try."""
    with suppress(RefusedError), change_room(replica.part.room_id, Room.Status.PLAYING) as change:
        for state in change.states if change.part.pk == replica.part.pk else ():
            state.group.finished = True
            _score(replica, state)


def _score_after_an_early_end(replica: Replica) -> None:
    replica.awaits_scores = False
    replica.catch_up(replica.servers)
    with transaction.atomic():
        for state in lock_groups(Group.objects.filter(part=replica.part, finished=False)):
            _score(replica, state)


def _score(replica: Replica, state: GroupState) -> None:
    number = state.group.number
    game = replica.servers[live.server_of(replica.part, number)].game
    for name, seat in state.seats.items():
        user = game.users.get(live.user_of(replica.part, number, name))
        seat.score = game.points_of(user) if user else game.points()["LA"]
        sql.update(seat, "score")


tick_loop = TickLoop()

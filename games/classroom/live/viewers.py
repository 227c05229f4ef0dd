"""What each screen has been sent of a live part, so that it is sent only what has changed."""

import math
from collections.abc import Callable, Sequence
from itertools import islice
from typing import Literal

from django.utils import timezone

from games.classroom.live.replica import Replica, ServerReplica
from games.classroom.models import WHOLE_CLASS
from games.classroom.realtime.snapshots import Json, as_text
from server_sim.live import visibility
from server_sim.live.game import LiveGame
from server_sim.play.hints import Hints

_IN_A_PICTURE = ("top", "levers", "server", "speed", "down_until")


class Viewer:
    """A screen that `is_behind` is passed over, and later gets all that it missed in one frame."""

    def __init__(
        self,
        part_id: int,
        screen: Literal["player", "console", "projector"],
        player_id: int | None = None,
        is_behind: Callable[[], bool] = lambda: False,
    ) -> None:
        self.part_id, self.player_id, self._screen = part_id, player_id, screen
        self.is_new, self.is_done, self._is_behind = True, False, is_behind
        self._version: object = None
        self._sent: Json = {}

    def frame(self, replica: Replica) -> str | None:
        self.is_new, seated_player = False, replica.seated_players.get(self.player_id or 0)
        if self._is_behind() or (self._screen == "player" and not seated_player):
            return None
        servers = (
            [replica.servers[seated_player.server]]
            if seated_player
            else list(replica.servers.values())
        )
        wait = (replica.clock.due_at - timezone.now()).total_seconds()
        is_counting = replica.is_playing and wait > 1 / replica.live.ticks_per_second
        clock = {"is_playing": replica.is_playing, "countdown": math.ceil(wait) * is_counting}
        is_alone = len(servers) == 1
        version = clock, servers[0].version if is_alone else (replica.clock.tick, replica.has_ended)
        if version == self._version:
            return None
        seen = clock | (
            _of_player(servers[0], seated_player.user, replica.hints)
            if seated_player
            else self._of_teacher(replica)
        )
        changes = {key: value for key, value in seen.items() if self._sent.get(key, ()) != value}
        count = seen["tick"] - self._sent.get("tick", 0)
        samples = (
            _latest(servers[0], count) if seated_player or is_alone else _summed(servers, count)
        )
        heading = {"type": "live", "part": replica.part.number, "is_whole": not self._sent}
        self._version, self._sent, self.is_done = version, self._sent | seen, replica.has_ended
        # Even an empty frame would tell the others when somebody made a prediction.
        return as_text(heading | {"changes": changes, "samples": samples}) if changes else None

    def _of_teacher(self, replica: Replica) -> Json:
        """The projector gets what runs on each group's server, but no group's points."""
        games = [server.game for server in replica.servers.values()]
        seen: Json = {"tick": games[0].tick, "layers": games[0].layers if len(games) == 1 else "AB"}
        is_a_new_second = seen["tick"] % replica.live.ticks_per_second == 0
        is_due = is_a_new_second or not self._sent or replica.has_ended
        wants_scores = is_due and self._screen == "console"
        if whole := replica.servers.get(WHOLE_CLASS):
            if wants_scores:
                seen["groups"] = _points_by_group(whole.game)
            return seen | whole.seen_by_all()
        sizes = [game.setting.server for game in games]
        seen["server"] = [sum(s.cores for s in sizes), sum(s.memory_gb or 0 for s in sizes) or None]
        if is_due:
            keys = (*_IN_A_PICTURE, "points") if wants_scores else _IN_A_PICTURE
            seen["groups"] = {
                number: {key: server.seen_by_all()[key] for key in keys}
                for number, server in replica.servers.items()
            }
            if self._screen == "projector" and len(replica.part.games) > 1:
                seen["groups"] = {n: _without_rules(each) for n, each in seen["groups"].items()}
        return seen


def _without_rules(group: Json) -> Json:
    """With treatments, the rules would tell the class what is being compared."""
    return group | {"levers": [], "top": list(map(visibility.without_its_cap, group["top"]))}


def _points_by_group(game: LiveGame) -> dict[int, Json]:
    """On a server for the whole class, where a user's name is such as 7.A."""
    groups: dict[int, Json] = {}
    for name, user in game.users.items():
        number, _dot, seat = name.partition(".")
        points = groups.setdefault(int(number), {"points": {}})["points"]
        points[seat] = round(game.points_of(user), 1)
    return groups


def _of_player(server: ServerReplica, name: str, hints: Hints) -> Json:
    game = server.game
    user = game.users.get(name)
    own = visibility.seen_by(game, user, server.forecasts, hints) if user else {}
    return {"tick": game.tick, "layers": game.layers, "user": name, **server.seen_by_all(), **own}


def _latest(server: ServerReplica, count: int) -> list[list[float]]:
    return [visibility.rounded(each) for each in islice(reversed(server.game.samples), count)][::-1]


def _summed(servers: Sequence[ServerReplica], count: int) -> list[list[float]]:
    """All the As as one layer, and all the Bs as another."""

    def by_role(sample: list[float]) -> tuple[float, ...]:
        half = len(sample) // 2
        return sample[0], sum(sample[1:half]), sample[half], sum(sample[half + 1 :])

    each = (map(by_role, islice(reversed(server.game.samples), count)) for server in servers)
    ticks = zip(*each, strict=False)
    return [visibility.rounded([*map(sum, zip(*tick, strict=True))]) for tick in ticks][::-1]

"""The pub/sub topics that a room's sockets subscribe to. Their route is the room."""


def of_player(room_id: int, player_id: int) -> str:
    return f"room.{room_id}/player.{player_id}"


def of_console(room_id: int) -> str:
    return f"room.{room_id}/console"

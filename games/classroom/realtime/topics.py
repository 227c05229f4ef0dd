"""The pub/sub topics that a room's sockets subscribe to."""


def of_player(player_id: int) -> str:
    return f"player.{player_id}"


def of_console(room_id: int) -> str:
    return f"console.{room_id}"

"""Where the post finds a room's sockets."""


def of_player(player_id: int) -> str:
    return f"player.{player_id}"


def of_console(room_id: int) -> str:
    return f"console.{room_id}"

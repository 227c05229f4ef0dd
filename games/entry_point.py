"""Starts the `server-sim` command.

Every process that `multiprocessing` spawns imports the command's script again. The script imports
only this module, so those processes do not load all the commands.
"""

import atexit
import gc


def main() -> None:
    # Importing makes many objects and no garbage. Searching them for it, on the way and once
    # more at the exit, would take a third of a short command's time.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    from games import cli

    cli.main(prog_name="server-sim")

"""Starts the `server-sim` command.

Every process that `multiprocessing` spawns imports the command's script again. The script imports
only this module, so those processes do not load all the commands.
"""


def main() -> None:
    from games import cli

    cli.run()

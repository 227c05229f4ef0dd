import os

import click

from games.cli.common import data_dir_option, reporting_bad_input


@click.command(context_settings={"ignore_unknown_options": True, "allow_interspersed_args": False})
@data_dir_option
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
def manage(arguments: tuple[str, ...]) -> None:
    """Run a Django command, such as `changepassword NAME`."""
    from django.core.management import execute_from_command_line

    os.environ["DJANGO_SETTINGS_MODULE"] = "games.settings"
    with reporting_bad_input():
        execute_from_command_line(["server-sim manage", *arguments])

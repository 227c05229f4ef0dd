"""The commands that run an installation: `prepare`, `web`, `worker` and Django's `manage`."""

import json
import os

import click

from games.cli.common import data_dir_option, json_option, reporting_bad_input
from games.embedded.network import listen


@click.command()
@data_dir_option
@json_option
def prepare(as_json: bool) -> None:
    """Create or upgrade the database. Run it before `web` and `worker`."""
    from games.operations.startup import using_the_database

    with reporting_bad_input(), using_the_database():
        from django.conf import settings

        from games.operations.preparation import prepare_database

        path = prepare_database()
        setup_url = path and settings.PUBLIC_ORIGIN + path
    if as_json:
        click.echo(json.dumps({"setup_url": setup_url}))
        return
    click.echo("The database is up to date.")
    if setup_url:
        click.echo(f"Create the administrator's account with this one-time link:\n  {setup_url}")


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", type=click.IntRange(1, 65535), default=8000, show_default=True)
@click.option(
    "--processes",
    type=click.IntRange(1, 64),
    default=2,
    show_default=True,
    help="Each holds up to 12 connections to PostgreSQL.",
)
@data_dir_option
def web(host: str, port: int, processes: int) -> None:
    """Serve the pages and sockets, on DATABASE_URL and REDIS_URL."""
    from games.operations import web
    from games.operations.startup import require_services, using_the_database

    with reporting_bad_input():
        require_services()
        listener = listen(host, port)
        with using_the_database():
            from games.operations import preparation

            preparation.check_database_is_prepared()
            preparation.prepare_static_files()
    web.run(listener, processes)


@click.command()
@click.option(
    "--queue",
    type=click.Choice(["short", "long"]),
    required=True,
    help="Simulations, solves and imports are short. Sweeps and rehearsals are long.",
)
@data_dir_option
def worker(queue: str) -> None:
    """Do the runs in one queue, one at a time. Start at least one for each queue.

    A short worker starts a second process, which does nothing but classes' debriefs.
    """
    from games.embedded.supervisor import running, worker_for
    from games.operations.startup import require_services, using_the_database

    with reporting_bad_input():
        require_services()
        with using_the_database():
            from games.operations.preparation import check_database_is_prepared
            from games.operations.worker import work

            check_database_is_prepared()
    with running([worker_for("class")] if queue == "short" else []):
        work(queue)


@click.command(context_settings={"ignore_unknown_options": True, "allow_interspersed_args": False})
@data_dir_option
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
def manage(arguments: tuple[str, ...]) -> None:
    """Run a Django command, such as `changepassword NAME`."""
    from django.core.management import execute_from_command_line

    os.environ["DJANGO_SETTINGS_MODULE"] = "games.settings"
    with reporting_bad_input():
        execute_from_command_line(["server-sim manage", *arguments])

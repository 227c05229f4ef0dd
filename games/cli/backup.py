import json
from pathlib import Path

import click

from games.cli.common import data_dir_option, json_option, reporting_bad_input


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--replace", is_flag=True, help="Write over FILE if it exists.")
@data_dir_option
@json_option
def backup(file: Path, replace: bool, as_json: bool) -> None:
    """Save the whole database in FILE. The server may be running."""
    from games.operations.startup import using_the_database

    with reporting_bad_input(), using_the_database():
        from games.operations.backups import back_up

        with reporting_bad_input(file):
            contents = back_up(file, replace=replace)
    _report("Saved", contents, {"file": str(file)}, as_json)


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--replace", is_flag=True, help="Restore over data, which is first backed up.")
@data_dir_option
@json_option
def restore(file: Path, replace: bool, as_json: bool) -> None:
    """Fill the database from a backup of either kind of database. Stop the server first."""
    from games.operations.startup import own_data_dir, using_the_database

    with reporting_bad_input(), own_data_dir(), using_the_database(may_be_emptied=True):
        from games.operations import backups

        with reporting_bad_input(file):
            contents, earlier = backups.restore(file, replace=replace)
    _report("Restored", contents, {"earlier_data": str(earlier) if earlier else None}, as_json)
    if earlier and not as_json:
        click.echo(f"What was there before is kept in {earlier}")


def _report(
    verb: str, contents: dict[str, int], more: dict[str, str | None], as_json: bool
) -> None:
    counts = ", ".join(f"{name} {count:,}" for name, count in contents.items())
    click.echo(json.dumps(contents | more) if as_json else f"{verb}: {counts}.")

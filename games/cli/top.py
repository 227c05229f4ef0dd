import json
import signal
from contextlib import suppress
from datetime import datetime
from itertools import chain

import click
from rich.console import Console, Group
from rich.live import Live
from rich.table import Table
from rich.text import Text

from games.cli.common import interval_option, json_option, new_table
from server_sim.machines.sample import Sample
from server_sim.machines.sampler import Sampler
from server_sim.machines.this_machine import SECONDS, Allowance
from server_sim.machines.users import UserLoad, headline, notes_on, users_in

BAR_WIDTH = 12
# For the heading and the notes, when the table must fit the screen.
OTHER_LINES = 13


@click.command()
@click.option("--once", is_flag=True, help="Print one table, and stop.")
@interval_option(2)
@json_option
def top(once: bool, interval: float, as_json: bool) -> None:
    """Show who is on this machine: each user's cores, workers, nice and memory.

    It needs no privilege. It prints one table and stops if its output is not a terminal.
    """
    console, sampler = Console(highlight=False), Sampler()
    first = next(sampler.every(SECONDS))
    if as_json:
        click.echo(json.dumps(_as_json(first, Allowance.of(sampler, first))))
    elif once or not console.is_terminal:
        console.print(_screen(first, Allowance.of(sampler, first)))
    else:
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        live = Live(console=console, screen=True, auto_refresh=False)
        with suppress(KeyboardInterrupt), live:
            for sample in chain([first], sampler.every(interval)):
                most_rows = max(3, console.height - OTHER_LINES)
                clock = Text(f"{datetime.now().astimezone():%H:%M:%S}. Ctrl+C stops it.", "dim")
                screen = _screen(sample, Allowance.of(sampler, sample), most_rows)
                live.update(Group(screen, clock), refresh=True)


def _as_json(sample: Sample, allowance: Allowance) -> dict[str, object]:
    return {
        "cores": allowance.cores,
        "memory_gb": allowance.memory_gb,
        "machine_cores": sample.cores,
        "machine_memory_gb": sample.memory_gb,
        **sample.model_dump(include={"idle_cores", "available_gb", "gpus", "sharing", "hiding"}),
        "users": [user.model_dump() for user in users_in(sample)],
        "notes": [str(note) for note in (*allowance.notes(), *notes_on(sample))],
    }


def _screen(sample: Sample, allowance: Allowance, most_rows: int | None = None) -> Group:
    users = users_in(sample)
    table = _table(sample, users[:most_rows])
    if left_out := len(users) - len(table.rows):
        table.caption, table.caption_justify = f"{left_out} more, who use less.", "left"
    notes = [Text(str(note), "dim") for note in (*allowance.notes(), *notes_on(sample))]
    return Group(Text(str(headline(sample)), "bold"), "", table, "", *notes)


def _table(sample: Sample, users: list[UserLoad]) -> Table:
    on_gpus = ["GPUs", "GPU GB"] if sample.gpus else []
    table = new_table("User", "Cores", "", "Workers", "Nice", "GB", *on_gpus, "Slows others by")
    table.columns[2].justify = "left"
    for user in users:
        table.add_row(
            Text(user.name),
            f"{user.cores_used:.1f}",
            Text("█" * round(BAR_WIDTH * user.cores_used / sample.cores), "cyan"),
            f"{user.workers:.0f}",
            str(user.nice),
            f"{'' if user.memory_is_exact else '~'}{user.memory_gb:.1f}",
            *([str(user.gpus), f"{user.gpu_memory_gb:.1f}"] if on_gpus else []),
            Text(f"{user.slows_others:.0%}", "red" if user.slows_others >= 0.25 else ""),
        )
    return table

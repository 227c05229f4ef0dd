import click
from rich import box
from rich.console import Console
from rich.table import Table

from games.cli.common import json_option, reporting_bad_input, showing_progress
from server_sim import Scheduler
from server_sim.traces import calibration

CLOSE_ENOUGH = 0.05

MEANING = {
    Scheduler.LINUX: "More workers win a larger share, and nice counts between users.",
    Scheduler.PER_USER: (
        "Each login gets the same share, so nice and more workers do nothing between users. A "
        "second login still doubles a user's share, unless systemd's slices share the CPU."
    ),
}


@click.command()
@click.option(
    "--seconds",
    type=click.FloatRange(0.1, 60),
    default=1.5,
    show_default=True,
    help="For each of six mixes.",
)
@json_option
def calibrate(seconds: float, as_json: bool) -> None:
    """Measure how this Linux machine divides its cores, and say which scheduler describes it.

    It keeps two cores busy for some seconds, and needs no privilege.
    """
    with reporting_bad_input(), showing_progress("Measuring") as progress:
        found = calibration.calibrate(seconds, progress)
    if as_json:
        click.echo(found.model_dump_json())
        return
    table = Table("Workers × nice", box=box.SIMPLE_HEAD, show_edge=False)
    for heading in ("Cores", "Logins", "First's share", *calibration.SCHEDULERS):
        table.add_column(heading, justify="right")
    for mix in found.mixes:
        parties = " against ".join(f"{p.workers}×{p.nice}" for p in (mix.first, mix.second))
        shares = (f"{share:.3f}" for share in (mix.share, *mix.predicted.values()))
        table.add_row(parties, str(mix.cores), str(mix.logins), *shares)
    console = Console(highlight=False)
    console.print(
        table,
        f"\nBetween logins, {found.scheduler} describes this machine, to within "
        f"{100 * found.largest_gap:.1f} percentage points. {MEANING[found.scheduler]}",
    )
    console.print(
        f"Within one login, {found.scheduler_within_a_login} does, to within "
        f"{100 * found.largest_gap_within_a_login:.1f}."
    )
    if max(found.largest_gap, found.largest_gap_within_a_login) > CLOSE_ENOUGH:
        console.print(
            "That is a poor fit. Try again when the machine is quiet, or with more --seconds."
        )
    if found.scheduler == Scheduler.LINUX:
        console.print(
            "Only one account was measured. If /sys/fs/cgroup/user.slice/cgroup.subtree_control "
            "lists cpu, different users still share equally, as under per_user."
        )

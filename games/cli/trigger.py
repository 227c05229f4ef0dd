import json

import click

from games.cli.common import json_option, reporting_bad_input
from server_sim.errors import InputError, Problem
from server_sim.theory import Stability, TriggerProblem, stability


@click.command()
@click.option(
    "--cooperate", metavar="C", required=True, help="The payoff of a round of cooperation."
)
@click.option("--deviate", metavar="D", required=True, help="The payoff of deviating, once.")
@click.option("--punish", metavar="P", required=True, help="The payoff of a round of punishment.")
@click.option("--rounds", metavar="T", help="The rounds of punishment.  [default: for ever]")
@click.option("--discount", metavar="DELTA", help="Also judge this δ.")
@click.option("--loss", metavar="L", help="What a round of punishing costs a punisher in need.")
@click.option("--need-chance", metavar="P", help="How often the punisher is in need.  [default: 1]")
@click.option("--gain", metavar="G", help="What blocking brings the punisher.  [default: 0]")
@json_option
def trigger(as_json: bool, **given: str | None) -> None:
    """Find how patient a player must be for a trigger strategy to be stable.

    Numbers may be fractions, such as 16/5.
    """
    has_discount = given["discount"] is not None
    if given["loss"] is not None and not has_discount:
        raise click.UsageError("--loss needs --discount.")
    party = {key: given.pop(key) for key in ("cooperate", "deviate", "punish", "discount")}
    with reporting_bad_input():
        try:
            found = stability(TriggerProblem.parse({"parties": [party], **given}))
        except InputError as error:
            flags = (f"--{each.place[-1]}".replace("_", "-") for each in error.problems)
            named = zip(error.problems, flags, strict=True)
            raise InputError([Problem(each.cause, (flag,)) for each, flag in named]) from None
    figures = _figures(found, has_discount)
    if as_json:
        click.echo(json.dumps(figures))
        return
    for key, value in figures.items():
        click.echo(f"{_HEADINGS[key]:34}{_shown(key, value)}")
    if found.verdicts[0].punish > found.verdicts[0].cooperate:
        click.echo("Being punished pays more than cooperating, so patience makes deviating pay.")


_HEADINGS = {
    "min_discount": "Least δ that deters",
    "min_discount_for_ever": "The same, punishing for ever",
    "is_stable": "Stable at your δ",
    "temptation": "What deviating gains at your δ",
    "min_rounds": "Fewest rounds that deter at it",
    "expected_loss": "What punishing costs the punisher",
    "net_incentive": "The punisher's net incentive",
}


def _figures(found: Stability, has_discount: bool) -> dict[str, object]:
    verdict = found.verdicts[0]
    figures: dict[str, object] = {}
    for key in ("min_discount", "min_discount_for_ever")[: 1 + bool(found.rounds)]:
        figures[key] = None if (least := getattr(verdict, key)) is None else float(least)
    if has_discount:
        figures |= {key: getattr(verdict, key) for key in ("is_stable", "temptation", "min_rounds")}
    if found.expected_loss is not None:
        figures |= {"expected_loss": found.expected_loss, "net_incentive": found.net_incentive}
    return figures


def _shown(key: str, value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if value is None:
        return "none up to 1,000" if key == "min_rounds" else "none below 1"
    return f"{value:.6g}"

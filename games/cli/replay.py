import json
import sys
from io import BytesIO
from pathlib import Path
from typing import Any

import click

from games.cli.common import BadInputError, json_option, reporting_bad_input, showing_progress
from games.cli.replay_text import conclusions, print_advice
from server_sim.errors import InputError
from server_sim.traces import AdviceRequest, LogAdvice, ReadOptions, advise, read_log, sample_log
from server_sim.traces.advice import report
from server_sim.traces.advice.assumptions import assumptions
from server_sim.traces.advice.policy_families import FAMILIES
from server_sim.traces.advice.ranking import Ranked
from server_sim.traces.advice.request import family_named
from server_sim.traces.advice.trials import PolicyTrial
from server_sim.traces.lesson import lesson_from

FLAGS: dict[str | int, str] = {
    **{
        key: "--" + key.replace("_", "-")
        for key in (*ReadOptions.model_fields, *AdviceRequest.model_fields)
    },
    "policies": "--policy",
    "own_rule": "--try",
}


@click.command()
@click.argument(
    "path", metavar="LOG", required=False, type=click.Path(allow_dash=True, path_type=Path)
)
@click.option("--sample", is_flag=True, help="Replay the generated sample in place of a LOG.")
@click.option("--cores", metavar="N", help="The server's.  [default: from the log]")
@click.option("--memory-gb", metavar="N", help="The server's.  [default: from the log, or none]")
@click.option(
    "--columns",
    metavar="A,B,...",
    help="Name every column in order, such as user,submit,-,cores,runtime or sacct's names; or "
    "some of them, such as user=Owner,cores=4.",
)
@click.option("--date-order", metavar="day-first|month-first", help="For dates like 01/02/2026.")
@click.option("--time-unit", metavar="seconds|minutes|hours", help="Of the run times.")
@click.option("--decimal-mark", metavar="point|comma", help="For numbers like 1,234.")
@click.option(
    "--policy",
    "policies",
    metavar="NAME",
    multiple=True,
    help=f"Try only this. It can be repeated: {', '.join(FAMILIES)}.",
)
@click.option(
    "--try",
    "own_rule",
    metavar="NAME[=VALUE]",
    help="Also replay a rule of your own, such as core_cap=64, and show its settings.",
)
@click.option(
    "--heavy-count",
    metavar="N",
    help="So many users are heavy.  [default: those with half the work]",
)
@click.option(
    "--gaming-factor", metavar="X", help="Heavy users' workers when gaming.  [default: 4]"
)
@click.option("--light-weight", metavar="X", help="Light users' part of the score.  [default: 0.5]")
@click.option("--on-demand-price", metavar="X", help="Against a core of your own.  [default: 3]")
@click.option(
    "--deploy", metavar="NAME", help="Show the settings of this policy.  [default: the recommended]"
)
@click.option(
    "--deploy-on",
    type=click.Choice(["linux", "slurm"], case_sensitive=False),
    help="Whose settings to show.  [default: slurm for a log from sacct]",
)
@click.option(
    "--lesson",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="Also write the server as a lesson, to import under Lessons.",
)
@json_option
def replay(
    path: Path | None,
    sample: bool,
    deploy: str | None,
    deploy_on: str | None,
    lesson: Path | None,
    as_json: bool,
    **given: Any,
) -> None:
    """Replay a job log under each policy, and say which the server should have.

    LOG is SWF, the output of sacct or of `server-sim record`, or a CSV or xlsx table with user,
    submit time, cores and run time. It may be gzipped. With -, it is read from standard input.
    """
    if sample == bool(path):
        raise click.UsageError("Give a LOG, or --sample.")
    if lesson and lesson.exists():
        raise BadInputError(f"{click.format_filename(lesson)}: exists. Choose another name")
    given["policies"] = [name for each in given["policies"] for name in each.split(",")]
    if given["own_rule"] is not None:
        name, _is, value = given["own_rule"].partition("=")
        given["own_rule"] = {"name": name, "value": value or None}
    source = sys.stdin.buffer if str(path) == "-" else path or BytesIO(sample_log())
    with reporting_bad_input(path), showing_progress("Replaying") as progress:
        deploy = deploy and _deployed(deploy)
        if deploy and given["policies"]:
            given["policies"].append(deploy)
        try:
            reading = ReadOptions.parse({key: given.get(key) for key in ReadOptions.model_fields})
            question = AdviceRequest.parse(
                {key: given.get(key) for key in AdviceRequest.model_fields}
            )
            advice = advise(read_log(source, reading), question, progress)
        except InputError as error:
            raise error.renamed(FLAGS) from None
        if not advice.ranking or (deploy and not advice.named(deploy)):
            raise BadInputError(
                "That policy has no setting to try here. A memory cap needs --memory-gb and a log "
                "with memory, and a cap on cores needs several cores"
            )
        if lesson:
            _write_lesson(advice, lesson)
    if as_json:
        click.echo(json.dumps(_as_json(advice), ensure_ascii=False).encode())
    else:
        shown = advice.named(deploy) or advice.own or advice.named(advice.recommended)
        print_advice(advice, shown, deploy_on)


def _deployed(name: str) -> str:
    try:
        return family_named(name)
    except InputError as error:
        raise InputError.because(error.problems[0].cause, "--deploy") from None


def _write_lesson(advice: LogAdvice, file: Path) -> None:
    asked = advice.question
    lesson = lesson_from(advice.usage, asked.cores or 1, asked.memory_gb, file.stem or "Lesson")
    try:
        file.write_text(lesson.model_dump_json(indent=2), encoding="utf-8")
    except OSError as error:
        name = click.format_filename(file)
        raise BadInputError(f"{name}: cannot be written: {error.strerror}") from None


def _as_json(advice: LogAdvice) -> dict[str, Any]:
    account = advice.account

    def figures(trial: PolicyTrial) -> dict[str, Any]:
        return {
            "setting": trial.setting and str(trial.setting),
            "policies": [policy.to_json() for policy in trial.policies],
            "score": trial.score,
            **trial.logged.model_dump(),
            "gamed": trial.gamed.model_dump(),
        }

    def policy(ranked: Ranked) -> dict[str, Any]:
        recipes = {
            kind: recipe.model_dump() | {"cautions": list(map(str, recipe.cautions))}
            for kind, recipe in report.recipes_of(advice, ranked).items()
        }
        return {
            "name": ranked.name,
            **figures(ranked.best),
            "tried": list(map(figures, ranked.tried)),
            "deploy": recipes["linux"],
            "deploy_on_slurm": recipes["slurm"],
        }

    return {
        **account.model_dump(),
        "skipped": {str(each.reason): each.count for each in account.skipped},
        "other_rows": {str(each.reason): each.count for each in account.other_rows},
        "notes": list(map(str, account.notes)),
        **advice.question.model_dump(exclude={"policies", "own_rule"}),
        "cores_from": "given" if advice.cores_are_given else account.cores_from,
        "load": advice.usage.mean_cores / (advice.question.cores or 1),
        "heavy_users": [user.name for user in advice.usage.users if user.is_heavy],
        "usage": [user.model_dump() for user in advice.usage.users],
        "policies": [policy(each) | {"rank": n} for n, each in enumerate(advice.ranking, 1)],
        "own": advice.own and policy(advice.own),
        **advice.model_dump(
            include={"recommended", "changes", "own_changes", "cores_to_match", "cores_to_keep_up"}
        ),
        "verdict": [str(each) for each in (report.headline(advice), *conclusions(advice))],
        "warnings": list(map(str, report.warnings(advice))),
        "assumptions": list(map(str, assumptions(advice))),
    }

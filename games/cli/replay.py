import json
from io import BytesIO
from pathlib import Path
from typing import Any

import click

from games.cli.common import BadInputError, json_option, reporting_bad_input, showing_progress
from games.cli.deploy_scripts import SCRIPTS_OPTION, write_scripts
from games.cli.replay_options import log_at, log_options, naming_flags, request_from
from games.cli.replay_text import print_advice, print_recipe
from server_sim.errors import InputError
from server_sim.i18n import phrase as _
from server_sim.labs.acela import predicted_requests
from server_sim.traces import LogAdvice, advise, read_log, sample_log
from server_sim.traces.advice import report, summary
from server_sim.traces.advice.assumptions import assumptions
from server_sim.traces.advice.policy_families import FAMILIES
from server_sim.traces.advice.queue_families import QUEUE_FAMILIES
from server_sim.traces.advice.ranking import Ranked
from server_sim.traces.advice.recipes import SERVERS, recipes_of
from server_sim.traces.advice.request import ALL_FAMILIES, Model, family_named, model_of
from server_sim.traces.advice.trials import PolicyTrial
from server_sim.traces.advice.warnings import warnings
from server_sim.traces.deploy.recipe import Recipe
from server_sim.traces.lesson import lesson_from

_FOR_SLURM_ONLY = Recipe(cautions=[_("This is a rule for a batch queue.")])


@click.command(params=[SCRIPTS_OPTION])
@click.argument(
    "path", metavar="LOG", required=False, type=click.Path(allow_dash=True, path_type=Path)
)
@click.option("--sample", is_flag=True, help="Replay the generated sample in place of a LOG.")
@click.option("--details", is_flag=True, help="Also print every rule, the users and the model.")
@click.option(
    "--model",
    metavar="sharing|queue",
    help="Jobs share the cores, or wait in a batch queue.  [default: as the log shows]",
)
@log_options
@click.option(
    "--policy",
    "policies",
    metavar="NAME",
    multiple=True,
    help="Try only this rule, by its title or its key. It can be repeated. With no queue: "
    f"{', '.join(FAMILIES)}. With one: {', '.join(QUEUE_FAMILIES)}.",
)
@click.option(
    "--try",
    "own_rule",
    metavar="NAME[=VALUE]",
    help="Also replay a rule of your own, such as core_cap=64.",
)
@click.option(
    "--gaming-factor",
    metavar="X",
    help="How many times as many workers heavy users start to get around a rule.  [default: 4]",
)
@click.option(
    "--light-weight",
    metavar="X",
    help="How much light users count in the score, from 0 to 1.  [default: 0.5]",
)
@click.option(
    "--on-demand-price",
    metavar="X",
    help="The price of a rented core, as a multiple of your own.  [default: 3]",
)
@click.option(
    "--deploy",
    metavar="NAME",
    help="Print this rule's scripts, or write them with --scripts.  [default: that of --try, or "
    "the recommended]",
)
@click.option(
    "--deploy-on",
    type=click.Choice(list(SERVERS), case_sensitive=False),
    help="What the scripts are for.  [default: slurm for a queue, and else linux]",
)
@click.option(
    "--lesson",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="Also write the server as a lesson, to import under Lessons.",
)
@json_option
def replay(
    path: Path | None, sample: bool, lesson: Path | None, as_json: bool, **given: Any
) -> None:
    """Replay a job log under each rule, and say which the server should have.

    LOG is from Slurm, PBS, Grid Engine, LSF, pidstat, atop or `server-sim record`, or is SWF, or a
    CSV or xlsx table with user, submit time, cores and run time. It may be gzipped. With -, it is
    read from standard input.
    """
    if sample == bool(path):
        raise click.UsageError("Give a LOG, or --sample.")
    if lesson and lesson.exists():
        raise BadInputError(f"{click.format_filename(lesson)}: exists. Choose another name")
    with (
        reporting_bad_input(path),
        showing_progress("Replaying") as progress,
        naming_flags("--try"),
    ):
        deploy = given["deploy"] and _deployed(given["deploy"])
        given["policies"] = [name for each in given["policies"] for name in each.split(",")]
        if deploy and given["policies"]:
            given["policies"].append(deploy)
        question = request_from(given)
        log = log_at(path, given) if path else read_log(BytesIO(sample_log()))
        of_the_log: Model = "queue" if log.account.is_of_a_queue else "sharing"
        question = question.with_a_model(model_of(deploy) if deploy else of_the_log)
        if deploy and model_of(deploy) != question.model:
            raise BadInputError(f"--deploy: {deploy} is no rule of the model {question.model}")
        advice = advise(log, question, progress, predict=predicted_requests)
        if not advice.ranking or (deploy and not advice.named(deploy)):
            raise BadInputError(
                "That policy has no setting to try here. A memory cap needs --memory-gb and a log "
                "with memory, a limit on GPUs a log with GPUs, and a cap on cores several cores"
            )
        if lesson:
            _write_lesson(advice, lesson)
    if as_json:
        click.echo(json.dumps(_as_json(advice), ensure_ascii=False).encode())
    else:
        print_advice(advice, with_details=given["details"])
    _deploy(advice, deploy, given, is_printed=not as_json)


def _deployed(name: str) -> str:
    try:
        return family_named(name)
    except InputError as error:
        raise InputError.because(error.problems[0].cause, "--deploy") from None


def _deploy(advice: LogAdvice, name: str | None, given: dict[str, Any], is_printed: bool) -> None:
    folder, server = given["scripts"], given["deploy_on"]
    is_own = advice.own and name in (None, advice.own.name)
    ranked = advice.own if is_own else advice.named(name) or summary.chosen_change(advice)
    if ranked is None:
        if folder:
            raise BadInputError("--scripts: no change is recommended. Name a rule with --deploy")
        return
    recipes = recipes_of(advice, ranked)
    recipe = recipes.get(server := server or next(iter(recipes)), _FOR_SLURM_ONLY)
    if is_printed:
        is_asked_for = bool(name or given["deploy_on"])
        print_recipe(
            ranked, server, recipe, with_scripts=is_asked_for and not folder, is_saved=bool(folder)
        )
    if folder and not recipe.scripts:
        raise BadInputError(f"--scripts: this rule has no scripts for {server}")
    if folder:
        write_scripts(recipe.scripts, folder)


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
            **trial.model_dump(include={"value", "score", "early_score", "late_score"}),
            **trial.model_dump(include={"is_as_now", "changed_jobs"}),
            **trial.logged.model_dump(),
            "gamed": trial.gamed.model_dump(),
        }

    def policy(ranked: Ranked) -> dict[str, Any]:
        own = {"linux": _FOR_SLURM_ONLY} | recipes_of(advice, ranked)
        recipes = {
            kind: own[kind].model_dump() | {"cautions": list(map(str, own[kind].cautions))}
            for kind in ("linux", "slurm")
        }
        return {
            "name": ranked.name,
            "title": str(ALL_FAMILIES[ranked.name].title),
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
        **advice.model_dump(include={"check", "pools"}),
        "fit": advice.fit and advice.fit.model_dump() | {"is_far_off": advice.fit.is_far_off},
        "verdict": list(map(str, report.verdict(advice))),
        "warnings": list(map(str, warnings(advice))),
        "assumptions": list(map(str, assumptions(advice))),
    }

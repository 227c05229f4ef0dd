import json
from pathlib import Path
from typing import Any

import click

from games.cli.common import BadInputError, json_option, reporting_bad_input, showing_progress
from server_sim.lessons import Lesson, check_claim, load_lesson, shipped_lessons
from server_sim.schema import nearest


@click.command()
@click.argument("names", metavar="[LESSON]...", nargs=-1)
@click.option("--check", is_flag=True, help="Derive each claim. Exits 1 if one does not hold.")
@click.option("--export", is_flag=True, help="Print one lesson as a file to edit.")
@json_option
def lessons(names: tuple[str, ...], check: bool, export: bool, as_json: bool) -> None:
    """List the lessons, or check their claims with the solvers.

    LESSON is the slug of one that comes with the product, or a file. The default is all of those.
    """
    chosen = [_lesson_named(name) for name in names] or list(shipped_lessons().values())
    if export:
        if len(names) != 1 or check:
            raise click.UsageError("--export takes one lesson, and no --check.")
        click.echo(json.dumps(chosen[0].to_json(), indent=2))
        return
    rows = []
    with showing_progress("Checking") as progress:
        for lesson in chosen:
            rows.append(_about(lesson) | (_checked(lesson) if check else {}))
            progress(len(rows) / len(chosen))
    click.echo(json.dumps({"lessons": rows}) if as_json else "\n".join(map(_in_words, rows)))
    if any(row.get("holds") is False for row in rows):
        raise SystemExit(1)


def _lesson_named(name: str) -> Lesson:
    path, shipped = Path(name), shipped_lessons()
    if name.lower() in shipped and not path.is_file():
        return shipped[name.lower()]
    if not (path.suffix or path.exists()) and (slug := nearest(name, shipped)):
        raise BadInputError(f"{name!r} is no lesson and no file; did you mean “{slug}”?")
    with reporting_bad_input(path):
        lesson = load_lesson(path)
    return lesson if lesson.slug else lesson.model_copy(update={"slug": path.stem})


def _about(lesson: Lesson) -> dict[str, object]:
    return {
        "slug": lesson.slug,
        "name": lesson.name,
        "seats": lesson.rules.seats,
        "minutes": lesson.minutes(),
        "claim": str(lesson.claimed.statement) if lesson.claimed else None,
    }


def _checked(lesson: Lesson) -> dict[str, object]:
    verdict = check_claim(lesson)
    evidence = [
        f"{'' if each.holds else 'Against it: '}{each.sentence}" for each in verdict.findings
    ]
    return {"holds": verdict.holds, "evidence": evidence}


def _in_words(row: dict[str, Any]) -> str:
    claim = row["claim"] or "It claims nothing."
    if "holds" not in row:
        return f"{row['slug']:22}{' '.join(row['seats']):15}{row['minutes']:3} min  {claim}"
    verdict = {True: "holds", False: "DOES NOT HOLD", None: "no claim"}[row["holds"]]
    evidence = "".join(f"\n    {each}" for each in row["evidence"])
    return f"{row['slug']}: {verdict}\n  {claim}{evidence}\n"

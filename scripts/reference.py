"""Writes the manual's reference for the commands, the policies and Python: `make reference`."""

import inspect
import json
import re
from functools import cached_property
from importlib import import_module
from pathlib import Path

import click
import griffe

from games.cli import SUMMARIES, main
from server_sim.policies import Limits, Policy, policy_kinds
from server_sim.schema import Schema
from tests.public_api.surface import ENVIRONMENTS, PACKAGES

FOLDER = Path(__file__).parents[1] / "docs/reference"
GENERATED = "This page is generated from the source by `make reference`."
# The other methods of these classes are the product's own.
PUBLIC_METHODS = {
    Policy: {"describe", "reshape", "restrict"},
    Limits: {"cap_cores", "cap_workers", "cap_memory", "force_nice", "reserve"},
}
VALUES = {
    "LAB": "`LAB` is this lab, as a [`Lab`](server_sim.labs.md#class-lab). `LAB.shipped_model` is its trained model.",
    "LABS": "`LABS` has each [`Lab`](#class-lab), by its name.",
}

COMMANDS = f"""# Commands

This page lists every `server-sim` command with its options, as `--help` does. In a checkout, write
`uv run server-sim`. {GENERATED}

A command prints a table, or [one JSON document](json-output.md) with `--json`. Progress goes to standard error.
Bad input makes it exit with 2, and the message names the file, the place and the cause.

`serve` and `rehearse` make their own database. The commands for hosting a site use that site's database, and all the
others need none. `--plugin FILE`, before the command's name, loads [your own policies and bots](../guides/extending.md).
"""
POLICIES = f"""# Policies

A policy is a rule that the administrator sets. This page lists every policy, with the keys that it takes in a
[scenario](scenario-files.md) or a [lesson](lesson-files.md). [The model](../explanations/the-model.md#policies) explains how policies
combine. {GENERATED}

Every policy takes these two keys as well.

| Key | Default | Meaning |
|---|---|---|
| `applies_to` | everyone | The role (`A` or `B`) or the user that the policy holds for |
| `price` | 0 | What the policy costs for each period. A period is a round in the game, and `period` ticks in a scenario |

A reservation is held for B, unless `applies_to` names someone else. Fair share, more capacity and the batch queue always hold for everyone, and refuse `applies_to`.
"""
PYTHON = f"""# Python API

These pages list every public function and class, with the same text that `help(name)` gives. Start with
[your first script](../../tutorials/first-script.md) or the [guide to scripting](../../guides/scripting.md). {GENERATED}
"""


def table(headings, rows):
    def line(cells):
        return "| " + " | ".join(" ".join(c.split()).replace("|", r"\|") for c in cells) + " |"

    return "\n".join([line(headings), "|" + "---|" * len(headings), *map(line, rows)])


def code(text):
    return f"`{text}`" if text else ""


def about_command(command, words):
    """A group gives a part for each of its commands."""
    if isinstance(command, click.Group):
        for name in command.commands:
            yield from about_command(command.commands[name], [*words, name])
        return
    context = click.Context(command)
    usage = " ".join([*words, *command.collect_usage_pieces(context)])
    yield f"### {' '.join(words[1:])}\n\n```text\n{usage}\n```"
    yield inspect.cleandoc(command.help).replace("\b\n", "")
    records = filter(None, (each.get_help_record(context) for each in command.params))
    if rows := [(code(flags), text.replace("[", r"\[")) for flags, text in records]:
        yield table(["Option", "Meaning"], rows)


def commands():
    yield COMMANDS
    for title, names in SUMMARIES.items():
        yield f"## {title}"
        for name in names:
            yield from about_command(main.commands[name], ["server-sim", name])


def sections_of(thing):
    docstring = griffe.Docstring(inspect.getdoc(thing) or "")
    return docstring.parse(
        "google", warnings=False, returns_multiple_items=False, returns_named_value=False
    )


def policies():
    yield POLICIES
    for kind, policy in policy_kinds(in_real_time=True).items():
        yield f"## {policy.title}"
        yield f"Its `kind` is `{kind}`, and its class in Python is `{policy.__name__}`."
        for section in sections_of(policy):
            if section.kind.value == "text":
                yield section.value
            elif section.kind.value == "attributes":
                yield table_of_keys(policy, section)


def table_of_keys(schema, section):
    fields = schema.model_fields
    rows = [
        (
            code(each.name),
            default_of(fields[each.name]) if each.name in fields else "",
            each.description,
        )
        for each in section.value
    ]
    return table(["Key", "Default", "Meaning"], rows)


def default_of(field):
    if field.is_required():
        return "required"
    default = field.get_default(call_default_factory=True)
    if isinstance(default, Schema):
        return code(f"{type(default).__name__}()")
    return "none" if default is None else code(json.dumps(default, default=str).strip('"'))


def call_of(name, function):
    """With no types or unprintable defaults, whose spelling differs between Pythons."""

    def plain(each):
        is_simple = (
            isinstance(each.default, int | float | str | tuple | None) or each.default is each.empty
        )
        return each.replace(annotation=each.empty, default=each.default if is_simple else ...)

    kept = [
        plain(each)
        for each in inspect.signature(function).parameters.values()
        if each.name != "self"
    ]
    return f"{name}{inspect.Signature(kept)}".replace("Ellipsis", "...")


def about_docstring(thing):
    for section in sections_of(thing):
        match section.kind.value:
            case "text":
                yield section.value
            case "attributes" if issubclass(thing, Schema):
                yield table_of_keys(thing, section)
            case "parameters" | "attributes" as kind:
                heading = "Argument" if kind == "parameters" else "Name"
                yield table(
                    [heading, "Meaning"], [(code(e.name), e.description) for e in section.value]
                )
            case "returns":
                yield f"**Returns:** {section.value[0].description}"
            case "raises":
                yield from (f"**Raises** `{e.annotation}`: {e.description}" for e in section.value)
            case "examples":
                yield from (f"```pycon\n{text}\n```" for _kind, text in section.value)
            case _:
                before, prompt, example = section.value.contents.partition(">>>")
                yield f"{before}```pycon\n{prompt}{example}\n```"


def methods_of(kind):
    public = next((names for base, names in PUBLIC_METHODS.items() if issubclass(kind, base)), None)
    for name, member in vars(kind).items():
        if public and name not in public:
            continue
        is_property = isinstance(member, property | cached_property)
        is_method = isinstance(member, classmethod) or inspect.isfunction(member)
        # Those with no docstring of their own are documented with their base class.
        if (is_property or is_method) and member.__doc__ and not re.match("_|model_", name):
            summary = inspect.cleandoc(member.__doc__).partition("\n\n")[0]
            yield code(name if is_property else call_of(name, getattr(kind, name))), summary


def about_module(module, names):
    yield f"# {module}\n\n{inspect.getdoc(import_module(module))}\n\n{GENERATED}"
    earlier, values = [], []
    for name, thing in sorted(names.items(), key=lambda each: each[0].lower()):
        if not (inspect.isclass(thing) or inspect.isfunction(inspect.unwrap(thing))):
            values.append(VALUES[name])
            continue
        if thing.__name__ != name and thing.__name__ in names:
            earlier.append((code(name), code(thing.__name__)))
            continue
        if inspect.isclass(thing):
            yield f"## class {thing.__name__}"
            if "." in name:
                yield f"Import it from `{thing.__module__}`. It needs the extra `labs`."
        else:
            yield f"## {name}\n\n```text\n{call_of(name, thing)}\n```"
        yield from about_docstring(thing)
        if inspect.isclass(thing) and (rows := list(methods_of(thing))):
            yield table(["Method or property", "Meaning"], rows)
    if values:
        yield "\n\n".join(["## Values", *values])
    if earlier:
        yield "## Earlier names\n\nThese still work, and are the same objects."
        yield table(["Earlier name", "Name"], earlier)


def python_pages():
    rows = []
    for module in sorted(PACKAGES):
        package = import_module(module)
        names = {name: getattr(package, name) for name in package.__all__}
        if name := ENVIRONMENTS.get(inner := f"{module}.environment"):
            names[f"environment.{name}"] = getattr(import_module(inner), name)
        yield f"python/{module}.md", about_module(module, names)
        rows.append((f"[{module}]({module}.md)", inspect.getdoc(package).partition("\n\n")[0]))
    yield "python/README.md", [PYTHON, table(["Module", "What it holds"], rows)]


def pages():
    """The text of each generated file."""
    parts = {"commands.md": commands(), "policies.md": policies(), **dict(python_pages())}
    return {FOLDER / name: "\n\n".join(map(str.strip, own)) + "\n" for name, own in parts.items()}


if __name__ == "__main__":
    for file, text in pages().items():
        file.parent.mkdir(exist_ok=True)
        file.write_text(text, encoding="utf-8")

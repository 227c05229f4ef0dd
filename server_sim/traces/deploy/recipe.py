"""A rule's three scripts, put together from the shell functions in `shell/`.

The scripts are only ever shown, and never run for anyone.
"""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from importlib.resources import files

from pydantic import BaseModel

from server_sim.i18n import Sentence

# Not the folder of an installed Server Commons, whose own user could then change what root runs.
SAVED_STATE = "/var/lib/server-commons-undo"
FILE_NAMES = {"apply": "apply.sh", "verify": "verify.sh", "undo": "undo.sh"}

_FUNCTION = re.compile(r"^(?:#.*\n)*(\w+)\(\) \{\n(?:.*\n)*?\}\n", re.MULTILINE)
_HEADINGS = {
    "apply": "Checks that the rule can work here, shows what it will change, and asks first.",
    "verify": "Measures whether the rule works. It changes no setting.",
    "undo": "Restores the settings that Apply saved.",
}


class File(BaseModel):
    path: str
    content: str


class Recipe(BaseModel):
    """`apply`, `verify` and `undo` are scripts for bash. All are empty if there is no setting.

    `files` and `configuration` are the settings, for someone who would sooner make them by hand.
    """

    files: list[File] = []
    configuration: str = ""
    apply: str = ""
    verify: str = ""
    undo: str = ""
    cautions: list[Sentence]

    @property
    def scripts(self) -> dict[str, str]:
        """Those that it has, in the order of use."""
        return {key: text for key in FILE_NAMES if (text := getattr(self, key))}


def scripts_for(
    system: str, variables: Sequence[str], apply: Sequence[str], verify: Sequence[str]
) -> dict[str, str]:
    """`apply` and `verify` are calls of the functions in the `system`'s file."""
    saved = f"saved={SAVED_STATE}/{system}"
    parts = {
        "apply": ([*variables, saved], ["begin", *apply, 'carry_out "$@"']),
        "verify": (variables, ["need_root", *verify, "conclude"]),
        "undo": ([saved], ["undo"]),
    }
    return {step: _script(system, step, *parts[step]) for step in parts}


def _script(system: str, step: str, variables: Sequence[str], calls: Sequence[str]) -> str:
    functions = _needed_by("\n".join(calls), _functions_in(system) | _functions_in("common"))
    code = "".join(functions) + "".join(calls)
    return as_lines(
        "#!/bin/bash",
        f"# {_HEADINGS[step]}",
        f"# Run it with: sudo bash {FILE_NAMES[step]}",
        # In brackets, a script that is cut short does nothing, and a pasted one ends no shell.
        "(",
        "set -euo pipefail",
        *(each for each in variables if re.search(rf"\$\{{?{each.partition('=')[0]}\b", code)),
        "",
        "main() {",
        *(f"    {call}" for call in calls),
        "}",
        "",
        *functions,
        'main "$@"',
        ")",
    )


@cache
def _functions_in(system: str) -> dict[str, str]:
    source = (files(__package__) / "shell" / f"{system}.sh").read_text(encoding="utf-8")
    return {found[1]: found[0] for found in _FUNCTION.finditer(source)}


def _needed_by(code: str, functions: dict[str, str]) -> Iterable[str]:
    """So that an administrator has only the rule in hand to read."""
    needed: set[str] = set()
    unread = [code]
    while unread:
        named = set(re.findall(r"(?<![-\w])\w+", unread.pop())) & functions.keys() - needed
        needed |= named
        unread += [functions[name] for name in named]
    return [text for name, text in functions.items() if name in needed]


def as_lines(*lines: str) -> str:
    return "".join(f"{line}\n" for line in lines)

"""Reading JSON, YAML and TOML files as editors really save them."""

import json
import re
import tomllib
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePath
from typing import Any

import yaml

from server_sim.errors import InputError
from server_sim.i18n import Phrase, numeral
from server_sim.i18n import phrase as _
from server_sim.io.encoding import damaged_character, encoding_of

MAX_BYTES = 4_000_000
# For what a program has dumped, such as a cluster's jobs or pods.
MAX_LARGE_BYTES, MAX_LARGE_VALUES = 200_000_000, 10_000_000
MAX_LARGE_YAML_BYTES, MAX_LARGE_YAML_VALUES = 20_000_000, 1_500_000
MAX_DEPTH = 20
MAX_VALUES = 500_000
MAX_COLLECTIONS = 100_000

_NOT_BLANK = re.compile(r"[^\s\x1a]")
_CODE_FENCE = re.compile(r"^```\w*[ \t]*$", re.MULTILINE)
_TOML_STRING_OR_COMMENT = re.compile(
    r'''"""(?>(?:[^"\\]|\\.|"(?!""))*)(?:"{3,5})?|"(?>(?:[^"\\\n]|\\.)*)"?|#.*|'''
    r"'''(?>(?:[^']|'(?!''))*)(?:'{3,5})?|'[^'\n]*'?"
)
_LONG_DOTTED_KEY = re.compile(rf"(?:\.(?>[^.,=\n]*)){{{MAX_DEPTH}}}")


def read_document(path: Path) -> object:
    return parse_document(read_bytes(path), path.name)


def read_bytes(path: Path) -> bytes:
    """No more than it takes to tell that the file is too large."""
    try:
        with path.open("rb") as file:
            return file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError.because(_("cannot be read: %(cause)s", cause=error.strerror)) from None


def check_length(content: bytes | str) -> None:
    check_file_size(len(content), MAX_BYTES)


def check_file_size(size: int, largest: int) -> None:
    if size > largest:
        raise InputError.because(_("is larger than %(limit)s MB", limit=largest // 10**6))


def text_of(content: bytes | str) -> str:
    check_length(content)
    try:
        text = content if isinstance(content, str) else content.decode(encoding_of(content))
    except UnicodeDecodeError as error:
        raise damaged_character(error) from None
    text = text.replace("\r\n", "\n").replace("\r", "\n").rstrip("\x1a")
    # Text pasted from a web page or a chat brings these along.
    text = _CODE_FENCE.sub("", text).replace("\N{NO-BREAK SPACE}", " ")
    if not text.strip():
        raise InputError.because(_("is empty"))
    return text


def parse_document(content: bytes | str, name: str = "", *, exact: bool = False) -> object:
    """Parse by the file name's ending, or by the content when the ending says nothing.

    With `exact`, JSON's numbers come as text, which loses no digit.
    """
    text = text_of(content)
    parser = _PARSERS.get(PurePath(name).suffix.lower()) or _guess_parser(text)
    try:
        return _check_size(
            _parse_json(text, exact=exact) if parser is _parse_json else parser(text)
        )
    except RecursionError:
        raise _too_deep() from None


def large_documents(text: str) -> Iterator[object]:
    """As `json_documents`, for a text in JSON or in YAML."""
    text = _CODE_FENCE.sub("", text).replace("\N{NO-BREAK SPACE}", " ")
    if _guess_parser(text[:10_000]) is _parse_json:
        return json_documents(text)
    if len(text) > MAX_LARGE_YAML_BYTES:
        cause = _(
            "is YAML of over %(limit)s MB, which is slow to read; save it as JSON",
            limit=MAX_LARGE_YAML_BYTES // 10**6,
        )
        raise InputError.because(cause)
    with _reporting_bad_yaml(text):
        _check_yaml_size(text, MAX_LARGE_YAML_VALUES)
        return filter(None, list(yaml.load_all(text.rstrip("\x1a"), _TextLoader)))


def json_documents(text: str) -> Iterator[object]:
    """Those that follow one another in a large text, as when two dumps are in one file."""
    check_file_size(len(text), MAX_LARGE_BYTES)
    if sum(map(text.count, ",[{")) > MAX_LARGE_VALUES:
        raise _too_many_values(MAX_LARGE_VALUES)
    decoder, end = json.JSONDecoder(parse_int=_whole_number), 0
    while start := _NOT_BLANK.search(text, end):
        try:
            document, end = decoder.raw_decode(text, start.start())
        except json.JSONDecodeError as error:
            raise _bad_syntax("JSON", error.lineno, error.colno, _json_cause(error)) from None
        except RecursionError:
            raise _too_deep() from None
        yield document


def _check_size(document: object) -> object:
    """Before it is validated, which takes far more time and memory for each value."""
    level, values, collections = [document], 0, 0
    for _depth in range(MAX_DEPTH + 1):
        inner = [each for each in level if isinstance(each, dict | list)]
        values, collections = values + sum(map(len, inner)), collections + len(inner)
        if values > MAX_VALUES:
            raise _too_many_values()
        if collections > MAX_COLLECTIONS:
            raise too_many_collections(MAX_COLLECTIONS)
        if not inner:
            return document
        level = [v for each in inner for v in (each.values() if isinstance(each, dict) else each)]
    raise _too_deep()


def _guess_parser(text: str) -> Callable[[str], object]:
    lines = (line.strip() for line in text.splitlines())
    first = next((line for line in lines if line and not line.startswith(("#", "//"))), "")
    if first == "[" or first.lstrip("[ ").startswith("{"):
        return _parse_json
    return _parse_toml if first.startswith("[") or "=" in first.split(":")[0] else _parse_yaml


def _parse_json(text: str, *, exact: bool = False) -> object:
    # Counted roughly first, since parsing too takes twenty times the size of such a text.
    if text.count(",") > MAX_VALUES:
        raise _too_many_values()
    try:
        return json.loads(
            text,
            object_pairs_hook=_without_repeats,
            parse_int=str if exact else _whole_number,
            parse_float=str if exact else float,
        )
    except json.JSONDecodeError as error:
        raise _bad_syntax("JSON", error.lineno, error.colno, _json_cause(error)) from None


def _json_cause(error: json.JSONDecodeError) -> Phrase | str:
    before, after = error.doc[: error.pos].rstrip(), error.doc[error.pos :]
    if after.startswith(("//", "/*", "#")):
        return _("remove the comment, or use YAML")
    if before.endswith(",") and after.startswith(("}", "]")):
        return _("remove the comma before this bracket")
    return error.msg


def _whole_number(digits: str) -> int | float:
    # Python refuses to read an integer of thousands of digits; as a float it fails at its field.
    return int(digits) if len(digits) < 30 else float(digits)


def _parse_toml(text: str) -> object:
    # tomllib takes memory by the square of the parts in a dotted key.
    if _LONG_DOTTED_KEY.search(_TOML_STRING_OR_COMMENT.sub("", text)):
        raise _too_deep()
    try:
        return tomllib.loads(text)
    except ValueError as error:
        raise InputError.because(_("is not valid TOML: %(cause)s", cause=str(error))) from None


_SafeLoader: Any = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


class _TextLoader(_SafeLoader):  # type: ignore[misc]
    """Leaves values as text for the schema to read: to YAML, `no` is false and `010` is 8."""

    yaml_implicit_resolvers = {
        first: [(tag, form) for tag, form in resolvers if tag.endswith((":null", ":merge"))]
        for first, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> Any:
        _without_repeats((key.value, None) for key, _value in node.value if key.id == "scalar")
        return super().construct_mapping(node, deep)


def _parse_yaml(text: str) -> object:
    with _reporting_bad_yaml(text):
        _check_yaml_size(text, MAX_VALUES)
        return yaml.load(text, _TextLoader)


@contextmanager
def _reporting_bad_yaml(text: str) -> Iterator[None]:
    try:
        yield
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark
        line, column = (mark.line + 1, mark.column + 1) if mark else (1, 1)
        has_tab = re.match(r" *\t", "".join(text.split("\n")[line - 1 : line]))
        problem = _("indent with spaces, not tabs") if has_tab else str(error.problem)
        raise _bad_syntax("YAML", line, column, problem) from None
    except InputError:
        raise
    except (yaml.YAMLError, ValueError, LookupError, AttributeError, TypeError) as error:
        # An explicit tag such as `!!int x` fails with whatever its constructor raises.
        cause = str(error).splitlines()[0]
        raise InputError.because(_("is not valid YAML: %(cause)s", cause=cause)) from None


def _check_yaml_size(text: str, most: int) -> None:
    """Count values with aliases expanded, before the C parser recurses or a merge copies."""
    values = 0
    open_collections: list[tuple[str | None, int]] = []
    anchored: dict[str | None, int] = {}
    for event in yaml.parse(text, _TextLoader):
        values += anchored.get(event.anchor, 1) if isinstance(event, yaml.AliasEvent) else 1
        if isinstance(event, yaml.CollectionStartEvent):
            open_collections.append((event.anchor, values))
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = open_collections.pop()
            anchored[anchor] = values - before
        if len(open_collections) > MAX_DEPTH:
            raise _too_deep()
        if values > most:
            raise _too_many_values(most)


def _without_repeats(pairs: Iterable[tuple[Hashable, object]]) -> dict[Hashable, object]:
    mapping: dict[Hashable, object] = {}
    for key, value in pairs:
        if key in mapping:
            raise InputError.because(_("is given twice"), str(key)[:80])
        mapping[key] = value
    return mapping


def _too_many_values(most: int = MAX_VALUES) -> InputError:
    return InputError.because(_("holds more than %(limit)s values", limit=most))


def too_many_collections(most: int) -> InputError:
    return InputError.because(
        _("holds more than %(limit)s lists and entries with keys", limit=numeral(most))
    )


def _too_deep() -> InputError:
    return InputError.because(_("is nested more than %(limit)s levels deep", limit=MAX_DEPTH))


def _bad_syntax(kind: str, line: int, column: int, cause: Phrase | str) -> InputError:
    return InputError.because(
        _(
            "line %(line)s, column %(column)s: not valid %(kind)s: %(cause)s",
            line=line,
            column=column,
            kind=kind,
            cause=cause,
        )
    )


_PARSERS: dict[str, Callable[[str], object]] = {
    ".json": _parse_json,
    ".toml": _parse_toml,
    ".yaml": _parse_yaml,
    ".yml": _parse_yaml,
}

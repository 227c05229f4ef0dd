"""Gambit's format for games in strategic form, with a list of payoffs or of outcomes."""

import json
import math
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import product
from string import ascii_uppercase
from typing import Any, TypeVar
from urllib.parse import quote, unquote

from anyascii import anyascii
from pydantic import TypeAdapter

from server_sim.errors import InputError
from server_sim.i18n import Phrase
from server_sim.i18n import phrase as _
from server_sim.schema.exact_numbers import MAX_DIGITS, as_text, exact, read_exact
from server_sim.theory.normal_form.game import (
    MAX_CELLS,
    MAX_NOTE_LENGTH,
    Cell,
    Game,
    check_size,
    numbered,
)

_TOKEN = re.compile(r'"(?>(?:[^"\\]|\\.)*)"|[{}"]|[^\s,{}"]+', re.DOTALL)
_KEPT_LABELS = " Labels in Server Commons, version 1: "
_LABELS = TypeAdapter(list[list[str]])
_NOISE = Fraction(1, 10**14)
_Item = TypeVar("_Item")


def write_nfg(game: Game | dict[str, Any]) -> str:
    """Writes a game in Gambit's .nfg format.

    Gambit takes labels in ASCII only. Others are spelled in it, and kept in the file's comment.

    Args:
        game: A `Game`, or its dict.

    Returns:
        The file's text.
    """

    def quoted(text: str) -> str:
        return '"' + re.sub(r'(["\\])', r"\\\1", text) + '"'

    def listed(labels: Sequence[str]) -> str:
        return "{ " + " ".join(map(quoted, _in_ascii(labels))) + " }"

    game = Game.given(game)
    table, labels = game.table(), [list(each) for each in (game.players, *game.moves)]
    is_respelled = labels != list(map(_in_ascii, labels))
    kept = _KEPT_LABELS + quote(json.dumps(labels, ensure_ascii=False)) if is_respelled else ""
    return "\n".join(
        [
            f"NFG 1 R {quoted(game.title or '')} {listed(game.players)}",
            "{ " + "\n".join(map(listed, game.moves)) + " }",
            quoted(game.note + kept) + "\n",
            *(" ".join(map(as_text, table[cell])) for cell in _in_gambits_order(game.shape)),
            "",
        ]
    )


def read_nfg(text: str) -> Game:
    tokens = _Tokens(text)
    if tokens.next.upper() == "EFG":
        raise InputError.because(_("is a game tree; export it from Gambit as .nfg"))
    for word in (("NFG",), ("1",), ("R", "D")):
        tokens.expect(*word)
    title, players = tokens.label(), tokens.listed(tokens.label)
    given = tokens.listed(
        lambda: tokens.listed(tokens.label) if tokens.next == "{" else tokens.whole(1, 10**9)
    )
    shape = [each if isinstance(each, int) else len(each) for each in given]
    if len(shape) != len(players) or 0 in shape:
        raise tokens.error(_("each of the %(count)s players needs moves", count=len(players)))
    check_size(shape)
    comment = tokens.label(len(text)) if tokens.next.startswith('"') else ""
    note, _mark, kept = f" {comment}".partition(_KEPT_LABELS)
    payoffs = _without_noise(_payoffs(tokens, shape))
    by_cell = dict(zip(_in_gambits_order(shape), payoffs, strict=True))
    if tokens.next:
        raise tokens.error(_("there are more numbers than the game has cells"))
    if players == numbered(len(players)) or not any(players):
        players = list(ascii_uppercase[: len(players)])  # “1 plays 2” would be hard to read.
    moves = [numbered(each) if isinstance(each, int) else _distinct(each) for each in given]
    players, *moves = _as_first_spelled([_distinct(players), *moves], kept)
    return Game.parse(
        {
            "title": title or None,
            "note": note.strip()[:MAX_NOTE_LENGTH].strip(),
            "players": players,
            "moves": moves,
            "payoffs": [by_cell[cell] for cell in sorted(by_cell)],
        }
    )


def _in_ascii(labels: Sequence[str]) -> list[str]:
    # Gambit takes a backslash at a label's end for an escaped quote.
    spelled = (" ".join(anyascii(each).replace("\\", "/").split())[:80].strip() for each in labels)
    return [each.strip() for each in _distinct(list(spelled))]


def _as_first_spelled(labels: list[list[str]], kept: str) -> list[list[str]]:
    """The `kept` labels, unless the game has been given others since."""
    with suppress(ValueError):
        first = _LABELS.validate_json(unquote(kept))
        if list(map(_in_ascii, first)) == labels:
            return first
    return labels


def _without_noise(payoffs: list[list[Fraction]]) -> list[list[Fraction]]:
    """A float's rounding error, such as 5.551115123125783e-17, has more digits than a game may."""
    least = max(abs(each) for cell in payoffs for each in cell) * _NOISE

    def tidy(number: Fraction) -> Fraction:
        if number.denominator <= 10**MAX_DIGITS:
            return number
        return Fraction() if abs(number) < least else number

    return [[tidy(each) for each in cell] for cell in payoffs]


def _payoffs(tokens: "_Tokens", shape: Sequence[int]) -> list[list[Fraction]]:
    def one_each() -> list[Fraction]:
        return [tokens.number() for _player in shape]

    def outcome() -> list[Fraction]:
        tokens.expect("{")
        tokens.label()
        payoffs = one_each()
        tokens.expect("}")
        return payoffs

    cells = range(math.prod(shape))
    if tokens.next != "{":
        return [one_each() for _cell in cells]
    # Outcome 0 pays nothing to anyone.
    outcomes = [[Fraction()] * len(shape), *tokens.listed(outcome)]
    return [outcomes[tokens.whole(0, len(outcomes) - 1)] for _cell in cells]


def _in_gambits_order(shape: Sequence[int]) -> Iterator[Cell]:
    """The first player's move changes fastest."""
    return (cell[::-1] for cell in product(*map(range, reversed(shape))))


def _distinct(labels: Sequence[str]) -> list[str]:
    """Gambit allows empty and repeated labels."""
    if all(labels) and len(set(labels)) == len(labels):
        return list(labels)
    return [f"{n}: {label}"[:80] if label else str(n) for n, label in enumerate(labels, start=1)]


class _Tokens:
    def __init__(self, text: str) -> None:
        self._text, self._matches = text, _TOKEN.finditer(text)
        self.next, self._at = "", 0
        self._take()

    def error(self, cause: Phrase) -> InputError:
        line = self._text.count("\n", 0, self._at) + 1
        return InputError.because(_("line %(line)s: %(cause)s", line=line, cause=cause))

    def expect(self, *words: str) -> None:
        if self.next.upper() not in words:
            raise self._lacking(f"“{words[0]}”")
        self._take()

    def label(self, longest: int = 80) -> str:
        if len(self.next) < 2 or not self.next.startswith('"'):
            raise self._lacking(_("a label in quotes"))
        return " ".join(re.sub(r'\\(["\\])', r"\1", self._take()[1:-1]).split())[:longest].strip()

    def number(self) -> Fraction:
        try:
            number = exact(self.next) if "e-" not in self.next.lower() else read_exact(self.next)
        except InputError as error:
            if re.fullmatch(r"[-+\d./eE]*\d", self.next):
                values = {"text": self.next[:40], "cause": error.problems[0].cause}
                raise self.error(_("“%(text)s” %(cause)s", **values)) from None
            raise self._lacking(_("a payoff")) from None
        self._take()
        return number

    def whole(self, least: int, most: int) -> int:
        if not (re.fullmatch(r"[0-9]{1,10}", self.next) and least <= int(self.next) <= most):
            raise self._lacking(_("a number from %(least)s to %(most)s", least=least, most=most))
        return int(self._take())

    def listed(self, item: Callable[[], _Item]) -> list[_Item]:
        self.expect("{")
        items: list[_Item] = []
        while self.next != "}":
            if len(items) == MAX_CELLS:
                raise self.error(_("a list has at most %(most)s entries", most=MAX_CELLS))
            items.append(item())
        self._take()
        return items

    def _take(self) -> str:
        taken, found = self.next, next(self._matches, None)
        self.next, self._at = (found[0], found.start()) if found else ("", self._at)
        return taken

    def _lacking(self, wanted: Phrase | str) -> InputError:
        if not self.next:
            return self.error(_("the file ends where %(wanted)s should be", wanted=wanted))
        return self.error(
            _("expected %(wanted)s, not “%(got)s”", wanted=wanted, got=self.next[:40])
        )

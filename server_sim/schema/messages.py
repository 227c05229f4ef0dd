"""Pydantic's errors, reworded for people who have never heard of pydantic."""

import reprlib
from collections.abc import Iterator

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from server_sim.errors import InputError, Problem
from server_sim.i18n import Phrase
from server_sim.i18n import phrase as _

MAX_PROBLEMS_SHOWN = 10


def problems_in(error: ValidationError) -> list[Problem]:
    problems = list(_each_problem(error))
    hidden = len(problems) - MAX_PROBLEMS_SHOWN
    if hidden <= 0:
        return problems
    return [*problems[:MAX_PROBLEMS_SHOWN], Problem(_("and %(count)s more", count=hidden))]


def _each_problem(error: ValidationError) -> Iterator[Problem]:
    for detail in error.errors(include_url=False):
        raised = detail.get("ctx", {}).get("error")
        if isinstance(raised, InputError):
            for problem in raised.problems:
                yield Problem(problem.cause, (*detail["loc"], *problem.place))
        elif not _is_emptied_by_bad_items(detail):
            yield Problem(_cause(detail), detail["loc"])


def _is_emptied_by_bad_items(detail: ErrorDetails) -> bool:
    # Pydantic counts only the valid items, and the bad ones have messages of their own.
    return detail["type"] == "too_short" and bool(detail["input"])


def _cause(detail: ErrorDetails) -> Phrase:
    limits = detail.get("ctx", {})
    got = _short(detail["input"])
    if limits.keys() & {"gt", "ge", "lt", "le"}:
        got = str(got).strip("'")  # YAML and forms give numbers as text.
    match detail["type"]:
        case "missing":
            return _("is missing")
        case "greater_than":
            return _("must be more than %(limit)s, not %(got)s", limit=limits["gt"], got=got)
        case "greater_than_equal":
            return _("must be at least %(limit)s, not %(got)s", limit=limits["ge"], got=got)
        case "less_than":
            return _("must be less than %(limit)s, not %(got)s", limit=limits["lt"], got=got)
        case "less_than_equal":
            return _("must be at most %(limit)s, not %(got)s", limit=limits["le"], got=got)
        case "float_parsing" | "float_type" | "finite_number":
            return _("must be an ordinary number, not %(got)s", got=got)
        case "int_parsing" | "int_type" | "int_from_float":
            return _("must be a whole number, not %(got)s", got=got)
        case "int_parsing_size":
            return _("is too large")
        case "bool_parsing" | "bool_type":
            return _("must be true or false, not %(got)s", got=got)
        case "string_type" | "string_unicode":
            return _("must be text, not %(got)s", got=got)
        case "literal_error" | "enum":
            return _("must be %(choices)s, not %(got)s", choices=limits["expected"], got=got)
        case "string_too_short" | "too_short":
            return _("must not be empty")
        case "string_pattern_mismatch":
            return _("has a character that is not allowed here: %(got)s", got=got)
        case "string_too_long":
            return _("must be at most %(limit)s characters long", limit=limits["max_length"])
        case "too_long":
            return _("must have at most %(limit)s entries", limit=limits["max_length"])
        case "tuple_type" | "list_type":
            return _("must be a list, not %(got)s", got=got)
        case "model_type" | "dict_type":
            return _("must be a set of keys and values, not %(got)s", got=got)
    return _("is not valid: %(cause)s", cause=detail["msg"])


def _short(value: object) -> object:
    if isinstance(value, float):
        return value
    shortener = reprlib.Repr()
    shortener.maxlevel = 1
    return shortener.repr(value)

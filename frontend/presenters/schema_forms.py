"""The schemas as descriptions of forms, for the browser to draw."""

from datetime import datetime
from fractions import Fraction
from types import UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from django.utils.translation import gettext
from pydantic_core import to_jsonable_python

from server_sim import Actor, Scenario, Server, Sweep
from server_sim.i18n import wording
from server_sim.lessons import Lesson
from server_sim.play.bots import Lineup, bots_for
from server_sim.play.choices import Role
from server_sim.play.live_rules import LiveRules
from server_sim.play.payoffs import PayoffMatrix, Payoffs
from server_sim.play.rules import Lever, Menu, Regime, Rules
from server_sim.policies import Policy, policy_kinds
from server_sim.scaling import Scaling
from server_sim.schema import About, Schema
from server_sim.schema.exact_numbers import as_text
from server_sim.schema.keys import title_from
from server_sim.sweeps import Axis

MAX_JOBS = 50
_TYPES = {bool: "switch", int: "number", float: "number", Fraction: "number", datetime: "moment"}


def described(*schemas: type[Schema], **named: type[Schema]) -> dict[str, Any]:
    """The fields of each schema, under the name given for it or else its own in lower case."""
    by_name = {schema.__name__.lower(): schema for schema in schemas} | named
    return {name: fields_of(schema) for name, schema in by_name.items()}


def forms(*, in_real_time: bool = False) -> dict[str, Any]:
    return {
        **described(Server, Actor, Scenario, Scaling, Sweep, Axis),
        "most_jobs": MAX_JOBS,
        "policies": {
            kind: {
                "title": policy.title.render(gettext),
                "summary": policy.summary.render(gettext),
                "example": {"kind": kind, **policy.example},
                "right": policy.right,
                "fields": fields_of(policy),
            }
            for kind, policy in policy_kinds(in_real_time=in_real_time).items()
        },
    }


def lesson_forms() -> dict[str, Any]:
    bots = {r.lower(): {bot.key: bot.title.render(gettext) for bot in bots_for(r)} for r in Role}
    schemas = (Lesson, Rules, Menu, Regime, Lever, Payoffs, Lineup)
    return (
        forms(in_real_time=True)
        | described(*schemas, table=PayoffMatrix, live=LiveRules)
        | {"bots": bots}
    )


def fields_of(schema: type[Schema]) -> list[dict[str, Any]]:
    return [
        {
            "key": key,
            "label": about.label.render(gettext),
            "hint": about.hint and about.hint.render(gettext),
            "type": _type_of(field.annotation, about),
            "choices": {value: words.render(gettext) for value, words in about.choices.items()},
            "default": None if field.is_required() else _plain(field.default),
        }
        for key, field in schema.model_fields.items()
        if (about := About.of(field) or _in_a_plugin(schema, key))
    ]


def _in_a_plugin(schema: type[Schema], key: str) -> About | None:
    """Its author gave pydantic a title and a description at most."""
    if schema.__module__.startswith(("server_sim.", "games.")) or key in Policy.model_fields:
        return None
    field = schema.model_fields[key]
    if (get_origin(field.annotation) or field.annotation) in (dict, list, tuple, set, frozenset):
        return None
    values = get_args(field.annotation) if get_origin(field.annotation) is Literal else ()
    return About(
        wording(field.title or title_from(key)),
        wording(field.description) if field.description else None,
        {each: wording(each) for each in values if isinstance(each, str)},
    )


def _plain(default: object) -> object:
    return as_text(default) if isinstance(default, Fraction) else to_jsonable_python(default)


def _type_of(annotation: Any, about: About) -> str:
    while get_origin(annotation) in (Union, UnionType, Annotated):
        annotation = get_args(annotation)[0]
    return "choice" if about.choices else _TYPES.get(annotation, "text")

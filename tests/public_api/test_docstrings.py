"""Every public function and class says what it takes and what it gives."""

import dataclasses
import doctest
import enum
import inspect
import re
from functools import cached_property
from importlib import import_module

import pytest

from tests.public_api.surface import public_names

# Every model has these, and their meaning is in the manual.
FORMAT_KEYS = {"version", "lab", "kind", "applies_to"}
# Its other attributes are the engine's own, as its docstring says.
PARTLY_PUBLIC = {"Limits": ["server", "period"]}


def documented_things():
    found = (getattr(import_module(module), name) for module, name in public_names())
    things = {
        inspect.unwrap(each)
        for each in found
        if inspect.isclass(each) or (callable(each) and hasattr(each, "__name__"))
    }
    return sorted(things, key=full_name)


def full_name(thing):
    return f"{thing.__module__}.{thing.__name__}"


def names_to_explain(thing):
    if thing.__name__ in PARTLY_PUBLIC:
        return PARTLY_PUBLIC[thing.__name__]
    if isinstance(thing, enum.EnumType):
        return [member.name for member in thing]
    if dataclasses.is_dataclass(thing):
        return [field.name for field in dataclasses.fields(thing) if field.name[0] != "_"]
    if hasattr(thing, "model_fields"):
        return [
            key for key in thing.model_fields if key in thing.__annotations__.keys() - FORMAT_KEYS
        ]
    return list(inspect.signature(thing).parameters)


@pytest.mark.parametrize("thing", documented_things(), ids=full_name)
def test_its_docstring_explains_each_argument_and_its_result(thing):
    docstring = thing.__doc__ or ""
    explained = set(re.findall(r"^\s+\**(\w+): ", docstring, re.MULTILINE))
    assert docstring
    assert set(names_to_explain(thing)) - explained == set()
    assert inspect.isclass(thing) or "Returns:" in docstring


@pytest.mark.parametrize("thing", list(filter(inspect.isclass, documented_things())), ids=full_name)
def test_each_of_its_methods_has_a_docstring(thing):
    methods = [
        name
        for name, member in vars(thing).items()
        if isinstance(member, property | cached_property | classmethod)
        or inspect.isfunction(member)
        if not name.startswith(("_", "model_"))
    ]
    inherited = {name: (getattr(base, name, None) for base in thing.__mro__) for name in methods}
    assert [n for n, own in inherited.items() if not any(m and m.__doc__ for m in own)] == []


@pytest.mark.parametrize(
    "thing", [t for t in documented_things() if ">>>" in t.__doc__], ids=full_name
)
def test_its_example_gives_what_it_shows(thing):
    names = dict(vars(inspect.getmodule(thing)))
    example = doctest.DocTestParser().get_doctest(thing.__doc__, names, thing.__name__, None, 0)
    assert doctest.DocTestRunner().run(example).failed == 0

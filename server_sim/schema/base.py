from collections.abc import Iterator
from contextvars import ContextVar
from functools import cache
from itertools import count
from typing import Any, Self, get_origin

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    ModelWrapValidatorHandler,
    ValidationError,
    model_validator,
)

from server_sim.errors import InputError, Problem
from server_sim.i18n import Phrase, numeral
from server_sim.i18n import phrase as _
from server_sim.schema.messages import problems_in
from server_sim.schema.spelling import keyword, nearest

# No schema has a fifth as many. Suggesting a key is slow, so it stops after this many unknown ones.
MAX_KEYS = 200

_unknown_keys: ContextVar[Iterator[int] | None] = ContextVar("unknown keys", default=None)


class Schema(BaseModel):
    model_config = ConfigDict(
        frozen=True, extra="forbid", str_strip_whitespace=True, coerce_numbers_to_str=True
    )

    @classmethod
    def parse(cls, data: object) -> Self:
        """Validate `data`, or raise an `InputError` that names each place and cause."""
        try:
            return cls.model_validate(data)
        except ValidationError as error:
            raise InputError(problems_in(error)) from None

    @classmethod
    def given(cls, value: object) -> Self:
        """For a public function, which takes one of these or the plain data for one."""
        if isinstance(value, cls):
            return value
        if not isinstance(value, dict):
            raise TypeError(f"expected a {cls.__name__} or a dict, not {type(value).__name__}")
        return cls.parse(value)

    def changed(self, **values: object) -> Self:
        """A copy with other values, checked as `parse` does."""
        return self.parse({**dict(self), **values})

    def to_json(self) -> dict[str, Any]:
        """As plain data, which `json.dumps` and `parse` take."""
        return self.model_dump(mode="json")

    @model_validator(mode="wrap")
    @classmethod
    def _validate(cls, data: object, handler: ModelWrapValidatorHandler[Self]) -> Self:
        # The outermost schema starts the count for its whole document.
        outermost = _unknown_keys.get() is None and _unknown_keys.set(count())
        try:
            return handler(cls._match_keys(data))
        finally:
            if outermost:
                _unknown_keys.reset(outermost)

    @classmethod
    def _match_keys(cls, data: object) -> object:
        if not isinstance(data, dict):
            return data
        # NumPy's arrays and numbers.
        data = {k: v.tolist() if hasattr(v, "tolist") else v for k, v in data.items()}
        known, data = cls.__pydantic_fields__.keys(), cls._rewritten(data)
        if not (data.keys() <= known and None not in data.values()):
            data = cls._with_known_keys(data)
        for key, most in _longest_lists(cls):
            _check_count(data.get(key), most, key)
        return data

    @classmethod
    def _with_known_keys(cls, data: dict[Any, Any]) -> dict[Any, Any]:
        if len(data) > MAX_KEYS:
            cause = _("has %(count)s keys, and nearly all are unknown", count=numeral(len(data)))
            raise InputError.because(cause)
        matched: dict[object, object] = {}
        problems = []
        for written, value in data.items():
            key = str(keyword(written))
            if key not in cls.__pydantic_fields__:
                if next(_unknown_keys.get() or count()) > MAX_KEYS:
                    raise InputError.because(_("unknown key"), str(written)[:80])
                problems.append(Problem(cls._unknown(key), (str(written)[:80],)))
            elif key in matched:
                problems.append(Problem(_("is given twice"), (key,)))
            matched[key] = value
        if problems:
            raise InputError(problems)
        # A key left empty takes its default.
        return {key: value for key, value in matched.items() if value is not None}

    @classmethod
    def _rewritten(cls, data: dict[Any, Any]) -> dict[Any, Any]:
        """For a schema that can also be written in another form."""
        return data

    @classmethod
    def _unknown(cls, key: str) -> Phrase:
        if suggestion := nearest(key, cls.model_fields):
            return _("unknown key; did you mean “%(key)s”?", key=suggestion)
        return _("unknown key; the keys here are %(keys)s", keys=", ".join(cls.model_fields))


@cache
def _longest_lists(schema: type[Schema]) -> list[tuple[str, int]]:
    """Pydantic counts only the valid entries of a list, after it has validated them all."""
    return [
        (key, limit.max_length)
        for key, field in schema.model_fields.items()
        for limit in field.metadata
        if hasattr(limit, "max_length") and get_origin(field.annotation) in (list, tuple, dict)
    ]


def at_most(entries: int) -> BeforeValidator:
    """For a list inside a list, where `max_length` would be checked too late."""
    return BeforeValidator(lambda value: _check_count(value, entries))


def _check_count(value: object, most: int, *place: str) -> object:
    if isinstance(value, list | tuple | dict) and len(value) > most:
        raise InputError.because(_("must have at most %(limit)s entries", limit=most), *place)
    return value

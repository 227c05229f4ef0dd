from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from server_sim.errors import InputError, Problem
from server_sim.schema.messages import problems_in
from server_sim.schema.spelling import keyword, nearest
from server_sim.text import Phrase
from server_sim.text import phrase as _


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

    @model_validator(mode="before")
    @classmethod
    def _match_keys(cls, data: object) -> object:
        if not isinstance(data, dict):
            return data
        # NumPy's arrays and numbers.
        data = {k: v.tolist() if hasattr(v, "tolist") else v for k, v in data.items()}
        known, data = cls.__pydantic_fields__.keys(), cls._rewritten(data)
        if data.keys() <= known and None not in data.values():
            return data
        matched: dict[object, object] = {}
        problems = []
        for written, value in data.items():
            key = str(keyword(written))
            if key not in known:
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

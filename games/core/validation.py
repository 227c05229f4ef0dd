"""Checking rows against the library's schemas, with each problem at its own field."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import contextmanager

from django.core.exceptions import NON_FIELD_ERRORS, ValidationError
from django.utils.translation import gettext
from pydantic import ValidationError as SchemaError

from server_sim.errors import InputError, Problem
from server_sim.schema.messages import problems_in


@contextmanager
def as_field_errors(
    fields: Collection[str] = (), otherwise: str = NON_FIELD_ERRORS, **renamed: str
) -> Iterator[None]:
    """`renamed` has the field for a key that the form calls something else."""
    field_of = {name: name for name in fields} | renamed
    try:
        yield
    except (InputError, SchemaError) as error:
        problems = error.problems if isinstance(error, InputError) else problems_in(error)
        errors = defaultdict(list)
        for problem in problems:
            if problem.place and problem.place[0] in field_of:
                rest = Problem(problem.cause, problem.place[1:])
                errors[field_of[str(problem.place[0])]].append(rest.render(gettext))
            else:
                errors[otherwise].append(problem.render(gettext))
        raise ValidationError(dict(errors)) from None

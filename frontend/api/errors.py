from collections.abc import Iterable

from django.utils.translation import gettext
from pydantic import BaseModel

from server_sim.errors import Problem, path_to


class ProblemOut(BaseModel):
    path: str
    message: str


class ErrorOut(BaseModel):
    """`code` is for programs. `problems` name each place in the request that is wrong."""

    code: str
    detail: str
    problems: list[ProblemOut] = []


def problems_out(problems: Iterable[Problem]) -> list[ProblemOut]:
    return [ProblemOut(path=path_to(p.place), message=p.cause.render(gettext)) for p in problems]

"""What is raised when a person's input cannot be used."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from server_sim.i18n import Phrase, Translate

Place = tuple[str | int, ...]


def path_to(place: Place) -> str:
    steps = (f"[{key}]" if isinstance(key, int) else f".{key}" for key in place)
    # JSON can spell half a character, which no output can hold.
    return "".join(steps).lstrip(".").encode(errors="replace").decode()


@dataclass(frozen=True)
class Problem:
    cause: Phrase
    place: Place = ()

    def render(self, translate: Translate = str) -> str:
        cause = self.cause.render(translate)
        return f"{path_to(self.place)}: {cause}" if self.place else cause


class InputError(ValueError):
    """Raised for input that cannot be used. Its text names each place and cause.

    Args:
        problems: One entry for each fault, with its `place` and its `cause`.

    Example:
        >>> from server_sim import Server
        >>> try:
        ...     Server.parse({"cores": 32, "memroy_gb": 64})
        ... except InputError as error:
        ...     print(error.problems[0].place)
        ('memroy_gb',)
    """

    def __init__(self, problems: Sequence[Problem]) -> None:
        super().__init__(problems)
        self.problems = tuple(problems)

    @classmethod
    def because(cls, cause: Phrase, *place: str | int) -> "InputError":
        """Returns an error with one problem: this `cause`, at the keys and indexes in `place`."""
        return cls([Problem(cause, place)])

    def renamed(self, keys: Mapping[str | int, str]) -> "InputError":
        """Returns the same error, with the names in its places replaced as `keys` says."""
        places = (tuple(keys.get(key, key) for key in each.place) for each in self.problems)
        return InputError(
            [Problem(p.cause, at) for p, at in zip(self.problems, places, strict=True)]
        )

    def __str__(self) -> str:
        return "\n".join(problem.render() for problem in self.problems)


class RefusedError(Exception):
    """An action the rules do not allow. Programs read `code`; people read `reason`."""

    def __init__(self, code: str, reason: Phrase) -> None:
        super().__init__(code, reason)
        self.code = code
        self.reason = reason

    def __str__(self) -> str:
        return str(self.reason)

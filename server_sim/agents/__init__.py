"""The game as a PettingZoo environment, for training agents. The names listed here are public."""

from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from server_sim.bots import lesson_in_rounds
from server_sim.lessons import Lesson

if TYPE_CHECKING:
    from server_sim.agents.environment import LessonEnv

__all__ = ["env"]


def env(lesson: Lesson | dict[str, Any] | str, render_mode: str | None = None) -> "LessonEnv":
    """Makes a PettingZoo AEC environment of a lesson in rounds. It needs the extra `labs`.

    Args:
        lesson: A `Lesson`, its dict, or the slug of a shipped lesson.
        render_mode: With "ansi", `render()` gives the next agent's view as plain text.

    Returns:
        The environment. Its agents are the lesson's seats, such as "A", "B" and "LA".

    Raises:
        InputError: If the lesson is unknown, or is played in real time.
        ModuleNotFoundError: If PettingZoo is not installed.

    Example:
        >>> game = env("no-punishment")
        >>> game.reset(seed=1)
        >>> game.agent_selection, [move.workers for move in game.moves["A"]]
        ('A', [1, 2, 4])
    """
    if find_spec("pettingzoo") is None:
        raise ModuleNotFoundError(
            "This needs PettingZoo. With uv, run: uv sync --inexact --extra labs. With pip, run: "
            "pip install pettingzoo"
        )
    from server_sim.agents.environment import LessonEnv

    return LessonEnv(lesson_in_rounds(lesson), render_mode)

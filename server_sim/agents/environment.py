"""A lesson with PettingZoo's API. It plays by the same functions as a room does."""

from functools import cache
from random import Random
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from pettingzoo import AECEnv

from server_sim.agents import text
from server_sim.agents.positions import Position, Positions
from server_sim.lessons import Lesson
from server_sim.play.choices import Choice, seat_of
from server_sim.play.draws import draw_game
from server_sim.play.rounds import menu
from server_sim.play.visibility import Observation, visible_scores

Seen = dict[str, NDArray[Any]]

_LARGEST = float(np.finfo(np.float32).max)


class LessonEnv(AECEnv):  # type: ignore[misc]
    """A lesson in rounds as a PettingZoo AEC environment. Make one with `env`.

    An agent's reward is its points, when the lesson would show them to a student in that seat.

    Args:
        lesson: The lesson.
        render_mode: "ansi" or None.

    Attributes:
        moves: For each agent, the `Choice` that each action stands for.
        observation_names: What each entry of an observation's vector is.
    """

    metadata = {"name": "server_commons_v1", "render_modes": ["ansi"], "is_parallelizable": False}

    def __init__(self, lesson: Lesson, render_mode: str | None = None) -> None:
        super().__init__()
        if render_mode not in (None, "ansi"):
            raise ValueError(f'render_mode must be "ansi" or None, not {render_mode!r}')
        self.lesson, self.render_mode, self._rules = lesson, render_mode, lesson.rules
        self._positions = Positions(lesson.rules)
        self._encoder = self._positions.encoder
        self.possible_agents = list(lesson.rules.seats)
        self.moves, self.observation_names = self._encoder.moves, self._encoder.names
        self.action_spaces = {seat: spaces.Discrete(len(own)) for seat, own in self.moves.items()}
        vector = spaces.Box(-_LARGEST, _LARGEST, (len(self.observation_names),))
        self.observation_spaces = {
            seat: spaces.Dict(observation=vector, action_mask=spaces.MultiBinary(len(own)))
            for seat, own in self.moves.items()
        }
        self._legal = cache(self._legal_actions)
        self._seeds = Random()

    def observation_space(self, agent: str) -> spaces.Dict:
        """Returns the `agent`'s space: a vector `observation`, and an `action_mask`."""
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> "spaces.Discrete[np.int64]":
        """Returns the space of the `agent`'s actions, which are places in `moves`."""
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Starts a game. A `seed` gives the draws of a room with that seed. No `options` exist."""
        if seed is None:
            seed = self._seeds.getrandbits(32)
        else:
            self._seeds.seed(seed := int(seed))
        self._draws = draw_game(self._rules, seed)
        self._now = self._positions.opening(1, self._draws[0], self._rules.first_levers)
        self._past: list[Position] = []
        self._is_over = False
        self.agents = list(self.possible_agents)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards, self._unpaid = dict(self.rewards), dict(self.rewards)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict(self.terminations)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self._go_on()

    def step(self, action: int | None) -> None:
        """Makes the selected agent's move. An `action` that its mask rules out is a ValueError."""
        agent = self.agent_selection
        if self._is_over:
            self._was_dead_step(action)
            return
        legal = self._legal(self._now.state.levers, self._now.turn)
        if action is None or not (0 <= action < len(legal) and legal[action]):
            allowed = legal.nonzero()[0].tolist()
            raise ValueError(f"{agent}'s action must now be one of {allowed}, not {action!r}")
        self._now = self._positions.after_action(self._now, int(action))
        self._cumulative_rewards[agent] = 0.0
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._go_on()

    def observe(self, agent: str) -> Seen:
        """Returns what the `agent` sees. Its mask is all zeros unless it is to move."""
        is_over = self._is_over
        # When the game is over, the current round is the last that was scored.
        before = len(self._past) - 1 - is_over
        previous = (
            self._encoder.no_round
            if before < 0
            else self._past[before].vector(agent, game_over=is_over)
        )
        vector = np.concatenate([self._now.vector(agent, game_over=is_over), previous])
        if agent == self.agent_selection and not self._is_over:
            mask = self._legal(self._now.state.levers, self._now.turn).copy()
        else:
            mask = np.zeros(len(self.moves[agent]), np.int8)
        return {"observation": vector, "action_mask": mask}

    def sight(self, agent: str) -> Observation:
        """Returns the current round as the `agent` sees it, in the form that a bot gets."""
        return self._now.sight(agent, game_over=self._is_over)

    def history(self, agent: str) -> list[Observation]:
        """Returns the rounds that have been scored, as the `agent` sees them."""
        return [each.sight(agent, game_over=self._is_over) for each in self._past]

    def render(self) -> str | None:
        """Returns the selected agent's view as plain text, if `render_mode` is "ansi"."""
        if self.render_mode is None:
            return None
        agent = self.agent_selection
        options = {
            action: text.move_in_words(self._rules, self.moves[agent][action])
            for action in self.observe(agent)["action_mask"].nonzero()[0].tolist()
        }
        now = None if self._is_over else self.sight(agent)
        past = list(zip(self.history(agent), (each.trial for each in self._past), strict=True))
        return text.as_text(text.view(self.lesson, agent, past, now, options))

    def close(self) -> None:
        """Does nothing, since the environment holds no resource."""

    def _legal_actions(self, levers: frozenset[str], turn: str) -> NDArray[np.int8]:
        legal: set[Choice] = set(menu(self._rules, levers, turn))
        return np.array([move in legal for move in self.moves[seat_of(turn)]], np.int8)

    def _go_on(self) -> None:
        """Scores rounds until somebody has a move, since a server that is down offers none."""
        while not (self._is_over or self._now.turn):
            self._score_the_round()
        if self._now.turn:
            self.agent_selection = seat_of(self._now.turn)
        else:
            self.terminations = dict.fromkeys(self.agents, True)
            self.agent_selection = self.agents[0]

    def _score_the_round(self) -> None:
        rules, scores = self._rules, self._now.scores
        self._past.append(self._now)
        self._is_over = len(self._past) == len(self._draws)
        for seat, score in scores.items():
            self._unpaid[seat] += score
            # Points that would give a secret away are held back until the game is over.
            if seat in visible_scores(rules, scores, seat, game_over=self._is_over):
                self.rewards[seat] += self._unpaid[seat]
                self._cumulative_rewards[seat] += self._unpaid[seat]
                self._unpaid[seat] = 0.0
        if not self._is_over:
            self._now = self._positions.next_round(self._now, self._draws[len(self._past)])

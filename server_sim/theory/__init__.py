"""Solvers for the games that a shared server makes. The names listed here are public."""

from server_sim.theory.formats import load_game, read_game
from server_sim.theory.formats.nfg import write_nfg
from server_sim.theory.normal_form.game import Game
from server_sim.theory.normal_form.nash import Equilibrium, equilibria
from server_sim.theory.problem import GameProblem
from server_sim.theory.quantal_response import Fit, ObservedPlay, fit_logit
from server_sim.theory.repeated.automata import Automaton, Deviation, RepeatedGame, deviations
from server_sim.theory.repeated.trigger_stability import Stability, TriggerProblem, stability
from server_sim.theory.repeated.triggers import Trigger, punishing_cost
from server_sim.theory.server_game.definition import ServerGame
from server_sim.theory.server_game.policy_ranking import (
    Advice,
    Candidate,
    Comparison,
    PolicyOutcome,
    rank_policies,
)
from server_sim.theory.solution import Solution, solve
from server_sim.theory.tournament import BotStanding, Standings, Tournament, run_tournament

# Earlier names, which keep working.
Commons = ServerGame
Outlook = PolicyOutcome
Place = BotStanding
Puzzle = GameProblem
Repeated = RepeatedGame
Standoff = TriggerProblem
hold_tournament = run_tournament

__all__ = [
    "Advice",
    "Automaton",
    "BotStanding",
    "Candidate",
    "Commons",
    "Comparison",
    "Deviation",
    "Equilibrium",
    "Fit",
    "Game",
    "GameProblem",
    "ObservedPlay",
    "Outlook",
    "Place",
    "PolicyOutcome",
    "Puzzle",
    "Repeated",
    "RepeatedGame",
    "ServerGame",
    "Solution",
    "Stability",
    "Standings",
    "Standoff",
    "Tournament",
    "Trigger",
    "TriggerProblem",
    "deviations",
    "equilibria",
    "fit_logit",
    "hold_tournament",
    "load_game",
    "punishing_cost",
    "rank_policies",
    "read_game",
    "run_tournament",
    "solve",
    "stability",
    "write_nfg",
]

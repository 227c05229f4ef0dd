"""Solvers for the games that a shared server makes. The names listed here are public."""

from server_sim.theory.advice import Advice, Candidate, Comparison, Outlook, rank_policies
from server_sim.theory.automata import Automaton, Deviation, Repeated, deviations
from server_sim.theory.commons import Commons
from server_sim.theory.formats import load_game, read_game
from server_sim.theory.formats.nfg import write_nfg
from server_sim.theory.game import Game
from server_sim.theory.nash import Equilibrium, equilibria
from server_sim.theory.puzzle import Puzzle
from server_sim.theory.quantal import Fit, ObservedPlay, fit_logit
from server_sim.theory.solution import Solution, solve
from server_sim.theory.standoffs import Stability, Standoff, stability
from server_sim.theory.tournament import Place, Standings, Tournament, hold_tournament
from server_sim.theory.triggers import Trigger, punishing_cost

__all__ = [
    "Advice",
    "Automaton",
    "Candidate",
    "Commons",
    "Comparison",
    "Deviation",
    "Equilibrium",
    "Fit",
    "Game",
    "ObservedPlay",
    "Outlook",
    "Place",
    "Puzzle",
    "Repeated",
    "Solution",
    "Stability",
    "Standings",
    "Standoff",
    "Tournament",
    "Trigger",
    "deviations",
    "equilibria",
    "fit_logit",
    "hold_tournament",
    "load_game",
    "punishing_cost",
    "rank_policies",
    "read_game",
    "solve",
    "stability",
    "write_nfg",
]

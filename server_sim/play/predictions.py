"""Predicting another player's move while waiting. It has a score of its own, and earns no points.

What may be predicted follows from public facts alone, so it gives no secret away.
"""

from typing import NamedTuple

from server_sim.errors import RefusedError
from server_sim.i18n import phrase as _
from server_sim.play.choices import ANSWER, Action, Choice, Role
from server_sim.play.rounds import RoundState, may_go_on, may_plan, menu, turns_in
from server_sim.play.rules import Rules

RULE_CHANGE = "change"


class Question(NamedTuple):
    """What will the seat `about` do, in this round or in the next?"""

    about: str
    is_for_next_round: bool = False


def answer_for(choice: Choice) -> str:
    """The prediction that this move makes right. Nice values, requests and bookings are ignored."""
    if choice.action == Action.RUN:
        return str(choice.amount)
    is_a_switch = choice.action in (Action.SWITCH_ON, Action.SWITCH_OFF)
    return RULE_CHANGE if is_a_switch else choice.action.value


def possible_answers(rules: Rules, levers: frozenset[str], about: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(map(answer_for, menu(rules, levers, about))))


def open_questions(rules: Rules, state: RoundState, seat: str) -> list[Question]:
    """One for each other seat that has yet to move, and then one about the next round."""
    to_come = (turn for turn in turns_in(rules, state) if turn not in state.moves)
    now = [Question(turn) for turn in to_come if turn not in (seat, ANSWER)]
    rival = Role.B if seat == Role.A else Role.A
    # It is kept for B's turn, so that a B with no job takes as long over that as one with a job.
    is_kept = may_plan(rules, state, seat)
    return now + [Question(rival.value, True)] * (may_go_on(rules, state) and not is_kept)


def check_prediction(
    rules: Rules, state: RoundState, seat: str, question: Question, answer: str
) -> None:
    if question not in open_questions(rules, state, seat):
        raise RefusedError("late", _("The move was made before your prediction arrived."))
    if answer not in possible_answers(rules, state.levers, question.about):
        raise RefusedError("illegal", _("That is not on the menu."))

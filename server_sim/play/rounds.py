"""The order of play: whose turn it is, what is legal, and what the next round starts from."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache

from server_sim.engine.limits import Penalty
from server_sim.errors import RefusedError
from server_sim.i18n import phrase as _
from server_sim.play.choices import ANSWER, Action, Choice, Plan, Role, choice_of, role_of
from server_sim.play.draws import Draw
from server_sim.play.rules import Menu, Rules
from server_sim.policies import Policy
from server_sim.policies.base import Right

# The number of the round that counts for nothing.
PRACTICE = 0

_RIGHTS: dict[Action, Right] = {Action.ON_DEMAND: "on_demand", Action.SHUT_DOWN: "shuts_down"}
_KEEP = Choice(action=Action.KEEP)
_ANSWERS = Choice(action=Action.GRANT), Choice(action=Action.REFUSE)


@dataclass(frozen=True)
class RoundState:
    number: int
    draw: Draw
    levers: frozenset[str] = frozenset()
    server_down: bool = False
    moves: Mapping[str, Choice] = field(default_factory=dict)
    penalties: tuple[Penalty, ...] = ()

    @property
    def is_refused(self) -> bool:
        return ANSWER in self.moves and self.moves[ANSWER].action == Action.REFUSE


def turns_in(rules: Rules, state: RoundState) -> tuple[str, ...]:
    """This round's, as far as is known yet. LA has none when no round can follow."""
    heavy = state.moves.get(Role.A)
    answer = (ANSWER,) if heavy and awaits_answer(rules, state.levers, heavy) else ()
    users = () if state.server_down else ("A", *answer, *rules.light_seats)
    return (*users, "LA") if rules.switches and may_go_on(rules, state) else users


def may_go_on(rules: Rules, state: RoundState) -> bool:
    """Whether another round can follow, as far as the players know."""
    return state.number < rules.rounds or bool(rules.continue_chance)


def on_turn(rules: Rules, state: RoundState) -> tuple[str, ...]:
    """The turns that are open. The round is ready to be scored when none is."""
    left = [turn for turn in turns_in(rules, state) if turn not in state.moves]
    is_too_early = Role.A in left or ANSWER in left
    return tuple(turn for turn in left if not (is_too_early and role_of(turn) == Role.B))


def awaits_answer(rules: Rules, levers: frozenset[str], heavy: Choice) -> bool:
    if not (heavy.asks and rules.answers_requests):
        return False
    policies = policies_for(rules, levers, Role.A)
    return any(policy.waits_for_an_answer() for policy in policies)


def menu(rules: Rules, levers: frozenset[str], turn: str) -> tuple[Choice, ...]:
    """The legal moves, the most modest first."""
    if turn == ANSWER:
        return _ANSWERS
    if turn == Role.LA:
        switches = (
            choice_of(Action.SWITCH_OFF if key in levers else Action.SWITCH_ON, 0, 0, False, key)
            for key in (lever.key for lever in rules.switches)
        )
        return (_KEEP, *switches)
    ways = ways_to_work(rules, levers, role_of(turn))
    if turn != Role.A and (lever := rules.bookable):
        return (*ways, *(way.booking(lever.key) for way in ways))
    return ways


def ways_to_work(rules: Rules, levers: frozenset[str], role: Role) -> tuple[Choice, ...]:
    """A user's moves, apart from any booking."""
    policies, options = policies_for(rules, levers, role), rules.menu_of(role)
    runs = _ways_to_run(options, any(policy.gives_right("asks_for_more") for policy in policies))
    if role == Role.A:
        return runs
    rights = [action for action in _RIGHTS if any(p.gives_right(_RIGHTS[action]) for p in policies)]
    # A table has no column for staying away, so B works on until the shutdown comes.
    works_on = rules.payoffs.table and not shutdown_is_at_once(rules, levers)
    counts = options.workers if works_on else (0,)
    return (*runs, *(choice_of(right, count, 0, False, "") for right in rights for count in counts))


def play(rules: Rules, state: RoundState, turn: str, choice: Choice) -> RoundState:
    """The state after a move, or a `RefusedError`."""
    _check_still_to_move(rules, state, turn)
    if turn not in on_turn(rules, state):
        raise RefusedError("out_of_turn", _("It is not your turn yet."))
    _check_on_menu(rules, state, turn, choice)
    return replace(state, moves={**state.moves, turn: choice})


def may_plan(rules: Rules, state: RoundState, seat: str) -> bool:
    is_to_come = seat in turns_in(rules, state) and seat not in state.moves
    return role_of(seat) == Role.B and is_to_come and seat not in on_turn(rules, state)


def check_plan(rules: Rules, state: RoundState, seat: str, plan: Plan) -> None:
    if role_of(seat) != Role.B:
        raise RefusedError("illegal", _("Only B can set replies in advance."))
    _check_still_to_move(rules, state, seat)
    if not may_plan(rules, state, seat):
        raise RefusedError("late", _("A has already moved, so it is your turn now."))
    for reply in plan.replies:
        _check_on_menu(rules, state, Role.A, reply.to)
        _check_on_menu(rules, state, seat, reply.play)


def next_round(
    rules: Rules, state: RoundState, draw: Draw, penalties: tuple[Penalty, ...] = ()
) -> RoundState:
    """`penalties` are those that this round ended with. They lapse with their lever."""
    if state.number == PRACTICE:
        return RoundState(1, draw, rules.first_levers)
    lights = [state.moves[seat] for seat in rules.light_seats if seat in state.moves]
    levers = levers_after(rules, state.levers, state.moves.get(Role.LA))
    if lights and (bookable := rules.bookable):
        levers = levers - {bookable.key} | {move.lever for move in lights if move.lever}
    kinds = {policy.kind for policy in rules.policies(levers & state.levers)}
    shuts_down = any(move.action == Action.SHUT_DOWN for move in lights)
    return RoundState(
        number=state.number + 1,
        draw=draw,
        levers=levers,
        penalties=tuple(each for each in penalties if each.kind in kinds),
        server_down=shuts_down and not shutdown_is_at_once(rules, state.levers),
    )


def levers_after(rules: Rules, levers: frozenset[str], choice: Choice | None) -> frozenset[str]:
    if choice and choice.action == Action.SWITCH_ON:
        return rules.with_lever(levers, choice.lever)
    return levers - {choice.lever} if choice and choice.action == Action.SWITCH_OFF else levers


def policies_for(rules: Rules, levers: frozenset[str], role: Role) -> list[Policy]:
    return [policy for policy in rules.policies(levers) if policy.applies_to in (None, role)]


def shutdown_is_at_once(rules: Rules, levers: frozenset[str]) -> bool:
    return any(
        policy.when_it_shuts_down() == "at_once" for policy in policies_for(rules, levers, Role.B)
    )


def _check_still_to_move(rules: Rules, state: RoundState, turn: str) -> None:
    if turn in state.moves:
        raise RefusedError("repeated", _("You have already moved in this round."))
    if turn not in turns_in(rules, state):
        raise RefusedError("out_of_turn", _("You have no move in this round."))


def _check_on_menu(rules: Rules, state: RoundState, turn: str, choice: Choice) -> None:
    # Pydantic's own comparison takes several times as long.
    if vars(choice) not in map(vars, menu(rules, state.levers, turn)):
        role = role_of(turn).value
        cause = _("That is not one of the moves open to %(role)s in this round.", role=role)
        raise RefusedError("illegal", cause)


@lru_cache(maxsize=256)
def _ways_to_run(options: Menu, may_ask: bool) -> tuple[Choice, ...]:
    return tuple(
        Choice(workers=workers, nice=nice, asks=asks, requested_time=time)
        for workers in options.workers
        for nice in (options.nice if workers else (0,))
        for time in options.requested_times or (0,)
        for asks in ((False, True) if workers and may_ask else (False,))
    )

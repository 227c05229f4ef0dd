"""The order of play: whose turn it is, what is legal, and what the next round starts from."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from server_sim.engine.limits import Penalty
from server_sim.errors import RefusedError
from server_sim.play.choices import Action, Choice, Plan, Role
from server_sim.play.draws import Draw
from server_sim.play.rules import Menu, Rules
from server_sim.policies import CapWithRequests, OnDemand, Policy, RightToShutDown
from server_sim.text import phrase as _

_RIGHTS = {Action.ON_DEMAND: OnDemand, Action.SHUT_DOWN: RightToShutDown}


@dataclass(frozen=True)
class RoundState:
    number: int
    draw: Draw
    levers: frozenset[str] = frozenset()
    server_down: bool = False
    moves: Mapping[Role, Choice] = field(default_factory=dict)
    penalties: tuple[Penalty, ...] = ()


def roles_to_move(rules: Rules, state: RoundState) -> tuple[Role, ...]:
    """Everyone with a move in this round. LA has none when no round follows."""
    users = () if state.server_down else (Role.A, Role.B)
    return (*users, Role.LA) if rules.levers and state.number < rules.rounds else users


def on_turn(rules: Rules, state: RoundState) -> tuple[Role, ...]:
    """Who may move now. The round is ready to be scored when nobody may."""
    return tuple(
        role
        for role in roles_to_move(rules, state)
        if role not in state.moves and (role != Role.B or Role.A in state.moves)
    )


def menu(rules: Rules, levers: frozenset[str], role: Role) -> tuple[Choice, ...]:
    """The legal moves, the most modest first."""
    if role != Role.LA:
        policies = policies_for(rules, levers, role)
        options = rules.heavy_menu if role == Role.A else rules.light_menu
        may_ask = any(isinstance(policy, CapWithRequests) for policy in policies)
        rights = [
            action for action in _RIGHTS if any(isinstance(p, _RIGHTS[action]) for p in policies)
        ]
        return (
            *_ways_to_run(options, may_ask),
            *(Choice(action=a) for a in rights if role == Role.B),
        )
    switches = (
        Choice(action=Action.SWITCH_OFF if key in levers else Action.SWITCH_ON, lever=key)
        for key in (lever.key for lever in rules.levers)
    )
    return (Choice(action=Action.KEEP), *switches)


def play(rules: Rules, state: RoundState, role: Role, choice: Choice) -> RoundState:
    """The state after a move, or a `RefusedError`."""
    _check_still_to_move(rules, state, role)
    if role not in on_turn(rules, state):
        raise RefusedError("out_of_turn", _("It is not your turn yet: A moves first."))
    _check_on_menu(rules, state, role, choice)
    return replace(state, moves={**state.moves, role: choice})


def check_plan(rules: Rules, state: RoundState, role: Role, plan: Plan) -> None:
    if role != Role.B:
        raise RefusedError("illegal", _("Only B can set replies in advance."))
    _check_still_to_move(rules, state, role)
    if Role.A in state.moves:
        raise RefusedError("late", _("A has already moved, so it is your turn now."))
    for reply in plan.replies:
        _check_on_menu(rules, state, Role.A, reply.to)
        _check_on_menu(rules, state, Role.B, reply.play)


def next_round(
    rules: Rules, state: RoundState, draw: Draw, penalties: tuple[Penalty, ...] = ()
) -> RoundState:
    """`penalties` are those that this round ended with. They lapse with their lever."""
    levers = levers_after(state.levers, state.moves.get(Role.LA))
    kinds = {policy.kind for policy in rules.policies(levers)}
    shuts_down = Role.B in state.moves and state.moves[Role.B].action == Action.SHUT_DOWN
    return RoundState(
        number=state.number + 1,
        draw=draw,
        levers=levers,
        penalties=tuple(each for each in penalties if each.kind in kinds),
        server_down=shuts_down and not shutdown_is_at_once(rules, state.levers),
    )


def levers_after(levers: frozenset[str], choice: Choice | None) -> frozenset[str]:
    return levers ^ {choice.lever} if choice and choice.lever else levers


def policies_for(rules: Rules, levers: frozenset[str], role: Role) -> list[Policy]:
    return [policy for policy in rules.policies(levers) if policy.applies_to in (None, role)]


def shutdown_is_at_once(rules: Rules, levers: frozenset[str]) -> bool:
    return any(
        isinstance(policy, RightToShutDown) and policy.when == "at_once"
        for policy in policies_for(rules, levers, Role.B)
    )


def _check_still_to_move(rules: Rules, state: RoundState, role: Role) -> None:
    if role in state.moves:
        raise RefusedError("repeated", _("You have already moved in this round."))
    if role not in roles_to_move(rules, state):
        raise RefusedError("out_of_turn", _("You have no move in this round."))


def _check_on_menu(rules: Rules, state: RoundState, role: Role, choice: Choice) -> None:
    if choice not in menu(rules, state.levers, role):
        cause = _("That is not one of the moves open to %(role)s in this round.", role=role.value)
        raise RefusedError("illegal", cause)


def _ways_to_run(options: Menu, may_ask: bool) -> tuple[Choice, ...]:
    return tuple(
        Choice(workers=workers, nice=nice, asks=asks)
        for workers in options.workers
        for nice in (options.nice if workers else (0,))
        for asks in ((False, True) if workers and may_ask else (False,))
    )

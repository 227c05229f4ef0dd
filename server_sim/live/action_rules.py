"""Which actions are allowed, and what they do."""

from server_sim.engine.spec import WhenMemoryIsFull
from server_sim.errors import RefusedError
from server_sim.i18n import Phrase
from server_sim.i18n import phrase as _
from server_sim.live.actions import ActionKind, LiveAction, LogEntry, rival_of
from server_sim.live.allocation import InLine, JobRequest, Share
from server_sim.live.game import LiveGame
from server_sim.live.users import Run, User
from server_sim.play.choices import Role
from server_sim.policies import CapWithRequests, OnDemand, RightToShutDown

# After a job has started or stopped, so that a double tap cannot kill what it began.
TICKS_TO_SETTLE = 2


def apply(game: LiveGame, entry: LogEntry) -> bool:
    """Plays on to the entry's tick. An action that is not allowed by then does nothing."""
    while game.tick < entry.tick and not game.is_over:
        game.advance()
    if entry.action.kind != ActionKind.PREDICT:
        game.let_rules_see()
    if entry.action.kind == ActionKind.OPEN:
        game.open(entry.action.number)
        return True
    try:
        check(game, entry.user, entry.action)
    except RefusedError:
        return False
    if entry.user == Role.LA:
        _administer(game, entry.action)
    elif entry.action.kind == ActionKind.PREDICT:
        game.users[entry.user].prediction = entry.action.workers
    else:
        _use(game, game.users[entry.user], entry.action)
    return True


def check(game: LiveGame, name: str, action: LiveAction) -> None:
    if game.is_over:
        raise RefusedError("ended", _("The game is over."))
    if not game.users or not (name in game.users or name == Role.LA):
        raise RefusedError("out_of_turn", _("The game has not begun for you yet."))
    why = _against_la(game, action) if name == Role.LA else _against(game, game.users[name], action)
    if why:
        raise RefusedError("illegal", why)


def rights_of(game: LiveGame, user: User) -> list[ActionKind]:
    """What the rules now allow besides starting and killing."""
    setting, rights = game.setting, []
    if user.task and not user.run and setting.policy_for(user.role, OnDemand):
        rights.append(ActionKind.ON_DEMAND)
    if (
        user.task
        and setting.policy_for(user.role, RightToShutDown)
        and game.down_until <= game.tick
    ):
        rights.append(ActionKind.SHUT_DOWN)
    is_free_to_ask = user.name not in game.requests and game.tick >= max(
        user.lifted_until, user.may_ask_at
    )
    if user.task and is_free_to_ask and setting.policy_for(user.role, CapWithRequests):
        rights.append(ActionKind.ASK)
    return rights


def ways_to_start(game: LiveGame, role: Role) -> list[Run]:
    menu = game.rules.menu_of(role)
    return [Run(workers, nice) for workers in menu.workers if workers for nice in menu.nice]


def workers_to_predict(game: LiveGame, user: User) -> list[int]:
    """The answers that a prediction of the other user's next start can have."""
    menu = game.rules.menu_of(Role.B if user.role == Role.A else Role.A)
    return [workers for workers in menu.workers if workers]


def _against(game: LiveGame, user: User, action: LiveAction) -> Phrase | None:
    if action.kind == ActionKind.PREDICT:
        if user.prediction is not None:
            return _("You have already made your prediction.")
        is_possible = action.workers in workers_to_predict(game, user)
        return None if is_possible else _("That is not on the menu.")
    if user.task is None or user.task.number != action.number:
        return _("That job is over.")
    match action.kind:
        case ActionKind.START | ActionKind.DRAFT | ActionKind.ON_DEMAND if user.run:
            return _("It is running already.")
        case ActionKind.DRAFT if user.role != Role.B:
            return _("The rules do not allow that now.")
        case ActionKind.KILL if not user.run:
            return _("It is not running.")
        case ActionKind.KILL:
            return (
                _("It has only just begun.") if game.tick < user.since + TICKS_TO_SETTLE else None
            )
        case ActionKind.START | ActionKind.DRAFT:
            if (run := Run(action.workers, action.nice)) not in ways_to_start(game, user.role):
                return _("That is not on the menu.")
            if fits(game, user, run, is_a_draft=action.kind == ActionKind.DRAFT):
                return None
            if game.setting.queue:
                return _("The queue could never start this job: it is too large or too long.")
            return _("The server has no memory for so many.")
    return None if action.kind in rights_of(game, user) else _("The rules do not allow that now.")


def _against_la(game: LiveGame, action: LiveAction) -> Phrase | None:
    if action.kind in (ActionKind.GRANT, ActionKind.REFUSE):
        return None if action.target in game.requests else _("That request is no longer open.")
    is_a_switch = action.kind in (ActionKind.SWITCH_ON, ActionKind.SWITCH_OFF)
    if not is_a_switch or action.target not in {lever.key for lever in game.rules.switches}:
        return _("The rules do not allow that now.")
    if (action.target in game.setting.levers) == (action.kind == ActionKind.SWITCH_ON):
        return _("That rule is so already.")
    return _("Wait a moment before the next change.") if game.tick < game.levers_free_at else None


def fits(game: LiveGame, user: User, run: Run, *, is_a_draft: bool = False) -> bool:
    """Where the server refuses what would fill it, a job must fit whole. So it must in a queue."""
    setting = game.setting
    if setting.queue and user.task:
        work = (user.task.as_a_draft() if is_a_draft else user.task).work - user.done
        alone = InLine(game.tick, work, usage=0.0, has_started=False)
        return setting.can_ever_start(JobRequest(user.role, run.workers, run.nice, in_line=alone))
    if setting.server.when_memory_is_full != WhenMemoryIsFull.REFUSE:
        return True
    game.divide()
    asked = (*game.asked(), JobRequest(user.role, run.workers, run.nice))
    jobs = zip((setting.job_of(each.role) for each in asked), setting.shares(asked), strict=True)
    whole = sum(share.workers * job.worker_memory_gb + job.product_memory_gb for job, share in jobs)
    return not setting.is_over_memory(whole)


def _use(game: LiveGame, user: User, action: LiveAction) -> None:
    match action.kind:
        case ActionKind.START | ActionKind.DRAFT:
            if user.task and action.kind == ActionKind.DRAFT:
                user.whole_task, user.task = user.task, user.task.as_a_draft()
            user.run, user.since = Run(action.workers, action.nice), game.tick
            _settle_predictions(game, user, action.workers)
            user.tally.points -= game.rules.payoffs.charge * action.workers
            game.tell("started", user.name, action.workers)
        case ActionKind.ON_DEMAND:
            extra = game.setting.policy_for(user.role, OnDemand)
            assert extra is not None
            user.run, user.since = Run(extra.cores, 0, is_on_demand=True), game.tick
            user.share = Share(extra.cores, 0, extra.cores)
            game.bill += extra.price_per_use / game.groups
            game.tell("on_demand", user.name, extra.price_per_use)
        case ActionKind.KILL:
            game.tell("killed", user.name)
            user.stop(game.tick, "killed")
        case ActionKind.SHUT_DOWN:
            game.down_until = game.tick + game.live.outage
            user.tally.shutdowns += 1
            game.tell("shut_down", user.name)
            game.end_task(user, "given_up")
        case ActionKind.ASK:
            _ask(game, user)
    game.divide_anew()


def _settle_predictions(game: LiveGame, starter: User, workers: int) -> None:
    group, dot, _seat = starter.name.rpartition(".")
    for seat in game.rules.user_seats:
        user = game.users[group + dot + seat]
        if user.prediction is not None and rival_of(user.name) == starter.name:
            user.tally.predictions += 1
            user.tally.right_predictions += user.prediction == workers
            user.last_prediction, user.prediction = (user.prediction, workers), None


def _ask(game: LiveGame, user: User) -> None:
    policy = game.setting.policy_for(user.role, CapWithRequests)
    assert policy is not None
    user.tally.points -= policy.fee
    game.requests[user.name], user.may_ask_at = game.tick, game.tick + game.live.lever_pause
    game.tell("asked", user.name)
    if not (game.rules.answers_requests and policy.granted):
        answer = ActionKind.GRANT if policy.granted else ActionKind.REFUSE
        _administer(game, LiveAction(kind=answer, target=user.name))


def _administer(game: LiveGame, action: LiveAction) -> None:
    game.tell(action.kind.value, Role.LA.value, action.target)
    if action.kind in (ActionKind.GRANT, ActionKind.REFUSE):
        del game.requests[action.target]
        if action.kind == ActionKind.GRANT:
            game.users[action.target].lifted_until = game.tick + game.rules.ticks
            game.divide_anew()
        return
    levers, game.levers_free_at = game.setting.levers, game.tick + game.live.lever_pause
    is_on = action.kind == ActionKind.SWITCH_ON
    game.set_levers(
        game.rules.with_lever(levers, action.target) if is_on else levers - {action.target}
    )

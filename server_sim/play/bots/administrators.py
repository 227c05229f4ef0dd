"""Bots for LA's seat."""

from server_sim.play.bots.base import Bot, View
from server_sim.play.choices import Action, Choice, Role
from server_sim.play.previews import Option
from server_sim.play.rounds import levers_after
from server_sim.play.scoring import points
from server_sim.policies import MoreCapacity, OnDemand, RightToShutDown
from server_sim.text import phrase as _

_KEEP = Choice(action=Action.KEEP)


def _strict(view: View) -> Choice:
    for lever in view.now.previewer.rules.levers:
        is_a_limit = not isinstance(lever.policy, MoreCapacity | OnDemand | RightToShutDown)
        if is_a_limit and lever.key not in view.now.sight.levers:
            return Choice(action=Action.SWITCH_ON, lever=lever.key)
    return _KEEP


def _best_policy(view: View) -> Choice:
    now, rules = view.now, view.now.previewer.rules
    alike = (
        s.sight
        for s in view.past()
        if s.sight.worker_memory_factor == now.sight.worker_memory_factor
    )
    needs = [sight.need for sight in alike if sight.need is not None]
    need_chance = (sum(needs) + 1) / (len(needs) + 2)

    def expected(option: Option, role: Role) -> float:
        idle, needing = (
            points(rules, forecast.trial, need=need, urgency=1)[role]
            for need, forecast in zip((False, True), option.forecasts, strict=True)
        )
        return round(idle + need_chance * (needing - idle), 6)

    def once_users_adapt(choice: Choice) -> float:
        levers = levers_after(now.sight.levers, choice)
        options = now.imagined(role=Role.A, levers=levers, urgency=1, penalties=())
        return expected(max(options, key=lambda each: expected(each, Role.A)), Role.LA)

    return max((option.choice for option in now.options), key=once_users_adapt)


BOTS = (
    Bot("hands_off", _("Hands-off"), _("Never changes a rule."), (Role.LA,), lambda _view: _KEEP),
    Bot(
        "strict",
        _("Strict"),
        _("Switches on every limit, one a round, whatever it costs."),
        (Role.LA,),
        _strict,
    ),
    Bot(
        "best_policy",
        _("Best policy"),
        _("Works out how the users would answer each change, and makes the best."),
        (Role.LA,),
        _best_policy,
    ),
)

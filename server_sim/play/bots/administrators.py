"""Bots for LA's seat."""

from statistics import fmean

from server_sim.i18n import phrase as _
from server_sim.play.bots.base import Bot, View
from server_sim.play.bots.behaviours import best, best_response
from server_sim.play.choices import Action, Choice, Role
from server_sim.play.previews import Option
from server_sim.play.rounds import levers_after
from server_sim.play.scoring import points

_KEEP = Choice(action=Action.KEEP)
_GRANT, _REFUSE = Choice(action=Action.GRANT), Choice(action=Action.REFUSE)
# How far a grant's chance stays below the one at which a calm A would ask too.
_MARGIN = 0.9


def _is_asked(view: View) -> bool:
    return view.now.previewer.question(view.now.sight, None).is_an_answer


def _hands_off(view: View) -> Choice:
    return _GRANT if _is_asked(view) else _KEEP


def _strict(view: View) -> Choice:
    if _is_asked(view):
        return _REFUSE
    rules = view.now.previewer.rules
    for lever in rules.switches:
        is_on = (
            e.key in view.now.sight.levers for e in rules.levers if e is lever or lever.replaces(e)
        )
        if lever.policy.is_a_restriction() and not any(is_on):
            return Choice(action=Action.SWITCH_ON, lever=lever.key)
    return _KEEP


def _screen(view: View) -> Choice:
    """Grants at random, and seldom enough that only an urgent A finds asking worth the fee."""
    if not view.now.previewer.rules.urgent_chance:
        return best_response(view.now)
    calm = view.now.imagined(role=Role.A, urgency=1)
    quiet = max(each.points for each in calm if not each.if_refused)
    asking = best([each for each in calm if each.if_refused])
    granted, refused = (
        fmean(f.points for f in each) for each in (asking.forecasts, asking.if_refused)
    )
    is_granted = view.rng.random() * (granted - refused) <= _MARGIN * (quiet - refused)
    return _GRANT if is_granted else _REFUSE


def _best_policy(view: View) -> Choice:
    if _is_asked(view):
        return _screen(view)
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
        levers = levers_after(rules, now.sight.levers, choice)
        # B's booking lasts one round, and a request is LA's own to refuse.
        levers -= {rules.bookable.key} if rules.bookable else set()
        every = now.imagined(role=Role.A, levers=levers, urgency=1, penalties=())
        options = [each for each in every if not each.if_refused]
        return expected(max(options, key=lambda each: expected(each, Role.A)), Role.LA)

    return max((option.choice for option in now.options), key=once_users_adapt)


BOTS = (
    Bot("hands_off", _("Hands-off"), _("Never changes a rule."), (Role.LA,), _hands_off),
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

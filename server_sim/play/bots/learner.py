"""A bot that finds out whether being tough pays against this opponent."""

from statistics import fmean

from server_sim.i18n import phrase as _
from server_sim.play.bots.base import USERS, Bot, RoundView, View
from server_sim.play.bots.behaviours import best, harsh, leaving_room, modest, was_wronged
from server_sim.play.choices import Choice, Role
from server_sim.play.scoring import points

# A move is credited with its own round and the next, since that is when many opponents answer.
ROUNDS_CREDITED = 2


def _tough(seen: RoundView) -> Choice:
    is_called_for = seen.sight.role == Role.A or seen.once(was_wronged)
    return harsh(seen) if is_called_for else modest(seen)


_STYLES = (modest, _tough)


def _style_played(seen: RoundView) -> int | None:
    """None unless the move was one style's, and not the other's."""
    if (move := seen.sight.moves.get(str(seen.sight.seat))) is None:
        return None
    matching = [at for at, style in enumerate(_STYLES) if style(seen) == move]
    return matching[0] if len(matching) == 1 else None


def _gain(seen: RoundView) -> float:
    """The score, less what two modest users would have got. That takes the round's luck out."""
    sight = seen.sight
    assert sight.role is not None
    need = _light_ran(seen) if sight.need is None else sight.need
    fair = best(leaving_room(seen.imagined(role=Role.A, need=None, urgency=1)))
    usual = points(seen.previewer.rules, fair.forecasts[need].trial, need=need, urgency=1)
    urgency = (sight.urgency or 1) if sight.role == Role.A else 1
    return sight.scores[str(sight.seat)] / urgency - usual[sight.role]


def _light_ran(seen: RoundView) -> bool:
    return seen.sight.moves.get(Role.B, Choice()) != Choice()


def _choose(view: View) -> Choice:
    past = view.past()
    gains = [seen.once(_gain) for seen in past]
    results: list[list[float]] = [[] for _style in _STYLES]
    for at, seen in enumerate(past):
        if (style := seen.once(_style_played)) is not None:
            results[style].append(sum(gains[at : at + ROUNDS_CREDITED]))
    if not all(results):
        return _STYLES[results.index([])](view.now)
    if view.rng.random() < 1 / (len(past) + 1):
        return view.rng.choice(_STYLES)(view.now)
    means = [fmean(each) for each in results]
    return _STYLES[means.index(max(means))](view.now)


BOTS = (
    Bot(
        "learner",
        _("Learner"),
        _("Tries being modest and being tough, and mostly keeps to what has paid."),
        USERS,
        _choose,
    ),
)

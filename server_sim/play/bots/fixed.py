"""Bots that take no notice of what happened before."""

from statistics import fmean

from server_sim.i18n import phrase as _
from server_sim.play.bots.base import USERS, Bot, View
from server_sim.play.bots.behaviours import best, best_response, modest
from server_sim.play.choices import Choice, Role
from server_sim.play.previews import Option


def _greedy(view: View) -> Choice:
    def done(option: Option) -> float:
        trial = option.forecasts[0].trial
        return (trial.heavy if view.now.sight.role == Role.A else trial.light).done

    most = max(map(done, view.now.options))
    working = (each.choice for each in view.now.options if done(each) >= 0.9 * most)
    return max(working, key=lambda choice: (choice.amount, -choice.nice, choice.asks))


def _farsighted(view: View) -> Choice:
    now = view.now
    if now.sight.role != Role.A:
        return best_response(now)

    def with_the_next_round(option: Option) -> float:
        penalties = (forecast.trial.penalties for forecast in option.forecasts)
        later = fmean(best(now.imagined(penalties=each, urgency=1)).points for each in penalties)
        return round(option.points + now.previewer.rules.patience * later, 6)

    return max(now.options, key=with_the_next_round).choice


BOTS = (
    Bot(
        "best_response",
        _("Best response"),
        _("Takes the most points in this round, and never looks further."),
        tuple(Role),
        lambda view: best_response(view.now),
    ),
    Bot(
        "farsighted",
        _("Farsighted"),
        _("Takes the most points, counting what a penalty would cost it in the next round."),
        USERS,
        _farsighted,
    ),
    Bot(
        "modest",
        _("Always modest"),
        _("Leaves room for the other’s job, whatever the other does."),
        USERS,
        lambda view: modest(view.now),
    ),
    Bot(
        "greedy",
        _("Greedy"),
        _("Starts as many workers as will still run, needed or not."),
        USERS,
        _greedy,
    ),
    Bot(
        "random",
        _("Random"),
        _("Picks any move."),
        USERS,
        lambda view: view.rng.choice(view.now.options).choice,
    ),
    Bot(
        "bluffer",
        _("Bluffer"),
        _("Always plays as if it had a job, so that its move tells nothing."),
        (Role.B,),
        lambda view: best(view.now.imagined(need=True)).choice,
    ),
)

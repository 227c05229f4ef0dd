"""Predictions and quiz questions whose answers the solvers derive from the lesson's numbers.

Each raises `InputError` if an edited lesson lacks what it asks about.
"""

from bisect import bisect
from collections.abc import Callable, Mapping, Sequence
from functools import partial

from server_sim import quantities
from server_sim.errors import InputError
from server_sim.i18n import Phrase, listed, numeral, percent
from server_sim.i18n import phrase as _
from server_sim.lessons.claims import CLAIMS
from server_sim.lessons.claims.base import CLEARLY, levers_of
from server_sim.lessons.claims.queues import requests_of, round_with
from server_sim.lessons.equilibrium import LessonSolver
from server_sim.lessons.questions.checks import lever_name, one_round
from server_sim.lessons.questions.question import Kind, Question
from server_sim.live.allocation import AllocatorCache
from server_sim.live.bot_games import SELFISH, outlook
from server_sim.play.choices import Action, Choice, Role
from server_sim.play.draws import Draw
from server_sim.policies import CapWithRequests, EscalatingPenalty, OnDemand, Policy

Derive = Callable[[LessonSolver], Question]

MAX_RULES_COMPARED = 3


def selfish_move(theory: LessonSolver, under: type[Policy] | None = None) -> Question:
    """The prediction: how many workers a selfish A starts, under a lever of this kind if any."""
    rules, levers = theory.rules, theory.rules.first_levers
    text = _("A wants only its own points, and ignores threats. How many workers does it start?")
    if rules.asks_for_time:
        text = _("A wants only its own points. How much time does it request?")
    if under:
        key = list(levers_of(rules, under))[-1]
        levers, text = rules.with_lever(levers, key), _under(lever_name(rules, key), text)
    draw = Draw(True, 1, rules.regimes[0].worker_memory_factor, (True,) * (rules.light_count - 1))
    best = sorted({move.amount for move in theory.selfish(levers).best_for_heavy(draw, ())})
    menu, numbers = rules.menu_of(Role.A).amounts, listed(list(map(numeral, best)))
    why = _("In theory, A scores most with this many workers: %(workers)s.", workers=numbers)
    if rules.asks_for_time:
        why = _("In theory, A scores most if it requests %(ticks)s ticks.", ticks=numbers)
    return Question(
        kind=Kind.PREDICTION,
        text=text,
        options=tuple(map(quantities.ticks if rules.asks_for_time else quantities.workers, menu)),
        right=tuple(map(menu.index, best)),
        explanation=why,
    )


def cost_of_padding(theory: LessonSolver) -> Question:
    heavy, light = (requests_of(theory.rules, role) for role in (Role.A, Role.B))
    before, after = (round_with(theory, each, light[0]) for each in (heavy[0], heavy[-1]))
    text = _(
        "A’s job is the same, but A requests %(most)s ticks instead of %(least)s. What happens to "
        "B’s points?",
        most=heavy[-1].requested_time,
        least=heavy[0].requested_time,
    )
    return _change(text, before.scores["B"], after.scores["B"])


def deadlines_met(theory: LessonSolver, under: type[Policy] | None = None) -> Question:
    """A game in real time has no equilibrium to solve for, so selfish bots play it."""
    rules, levers = theory.rules, theory.rules.standing_levers
    text = _("Everyone plays selfishly. How many of B’s reports are on time?")
    if under:
        levers |= {key := next(iter(levers_of(rules, under)))}
        text = _under(lever_name(rules, key), text)
    share = outlook(_allocator(theory), levers).on_time or 0
    return _in_ranges(
        text,
        share,
        {1 / 3: _("Fewer than a third"), 2 / 3: _("About half"), 2: _("More than two thirds")},
        _("When selfish bots play, B meets %(share)s of its deadlines.", share=percent(share)),
    )


deadlines_under_a_penalty = partial(deadlines_met, under=EscalatingPenalty)


def all_take_more(theory: LessonSolver) -> Question:
    settings, levers = _allocator(theory), theory.rules.standing_levers
    modest, greedy = (
        outlook(settings, levers, SELFISH.model_copy(update={"a": bot})).heavy
        for bot in ("modest", "greedy")
    )
    text = _("Every A stops holding back, and takes all it can. What happens to an A’s points?")
    return _change(text, modest, greedy)


def cost_of_being_nice(theory: LessonSolver) -> Question:
    rules, nice = theory.rules, theory.rules.heavy_menu.nice
    light = Choice(workers=rules.light.workers)
    before, after = (
        one_round(theory, Choice(workers=rules.heavy.workers, nice=each), light).trial.heavy.ticks
        for each in (nice[0], nice[-1])
    )
    if not (before and after):
        raise InputError.because(_("a job does not finish within the round"))
    return _in_ranges(
        _("A lets its workers give way to B’s. How much longer does A’s job take?"),
        after / before - 1,
        {0.05: _("Hardly any longer"), 0.5: _("Up to half as long again"), 99: _("Far longer")},
        _("It takes %(share)s longer.", share=percent(max(0, after / before - 1), 1)),
    )


def both_escalate(theory: LessonSolver) -> Question:
    heavy, light = _menus(theory)
    before, after = (
        one_round(theory, Choice(workers=heavy[at]), Choice(workers=light[at])) for at in (-2, -1)
    )
    text = _(
        "A goes from %(a)s to %(a_then)s workers, and B from %(b)s to %(b_then)s. What happens to "
        "A’s points?",
        a=heavy[-2],
        a_then=heavy[-1],
        b=light[-2],
        b_then=light[-1],
    )
    return _change(text, before.scores["A"], after.scores["A"])


def gain_against_loss(theory: LessonSolver) -> Question:
    heavy, _light = _menus(theory)
    sharing, taking = (_best_reply(theory, each) for each in heavy[-2:])
    gain, loss = taking["A"] - sharing["A"], sharing["B"] - taking["B"]
    return _largest(
        _(
            "B has a job. A starts %(more)s workers instead of %(fewer)s. Which is larger?",
            more=heavy[-1],
            fewer=heavy[-2],
        ),
        [(_("What A gains"), gain), (_("What B loses"), loss)],
        _(
            "A gains %(gain)s, and B loses %(loss)s.",
            gain=quantities.points(gain),
            loss=quantities.points(loss),
        ),
    )


def shutting_down(theory: LessonSolver) -> Question:
    working, stopping = _working_and_stopping(theory, need=True)
    text = _(
        "A has taken every core, and B has a job. B shuts the server down instead of working on. "
        "What does that do to B’s points in this round?"
    )
    return _change(text, working, stopping)


def cheapest_punishment(theory: LessonSolver) -> Question:
    pairs = (_working_and_stopping(theory, need=need) for need in (True, False))
    busy, idle = (working - stopping for working, stopping in pairs)
    return _largest(
        _("A has taken every core. In which round does a shutdown cost B the least?"),
        [(_("When B has a job"), -busy), (_("When B has no job"), -idle)],
        _(
            "It costs B %(busy)s with a job, and %(idle)s with none.",
            busy=quantities.points(busy),
            idle=quantities.points(idle),
        ),
    )


def urgent_grab(theory: LessonSolver) -> Question:
    *_calm, urgent = CLAIMS["delayed_punishment"].derive(theory)
    return Question(
        kind=Kind.QUIZ,
        text=_(
            "A has an urgent round. If it takes every core, B will shut the next round down. Does "
            "taking them still pay for A?"
        ),
        options=(_("Yes, it pays"), _("No, it does not pay")),
        right=(0 if urgent.holds else 1,),
        explanation=urgent.sentence,
    )


def report_under(kind: type[Policy], theory: LessonSolver) -> Question:
    rules, key = theory.rules, next(iter(levers_of(theory.rules, kind)))
    played = theory.selfish(rules.standing_levers | {key}).in_a_round()
    return _in_ranges(
        _(
            "LA chooses “%(rule)s”, and the users adapt selfishly. How much of B’s report is done "
            "by the deadline?",
            rule=lever_name(rules, key),
        ),
        played.trial.light.done,
        {0.1: _("Next to nothing"), 0.999: _("Some of it, but not all"), 2: _("All of it")},
        _(
            "A starts %(workers)s, and B gets %(share)s of its report done.",
            workers=quantities.workers(played.situation.heavy.workers),
            share=percent(played.trial.light.done),
        ),
    )


def idle_cores(theory: LessonSolver) -> Question:
    rules = theory.rules
    if rules.bookable is None:
        raise InputError.because(_("B cannot book a reservation"))
    keys = rules.bookable.key, next(iter(levers_of(rules, OnDemand)))
    shares = {key: theory.selfish(rules.standing_levers | {key}).wasted_share() for key in keys}
    text = _("Which way of helping B leaves more of the server’s cores idle?")
    return _best_lever(theory, text, {key: 100 * share for key, share in shares.items()}, "%")


def requests_to_grant(theory: LessonSolver) -> Question:
    key = next(iter(levers_of(theory.rules, CapWithRequests)))
    share = theory.selfish(theory.rules.standing_levers | {key}).grant_chance
    return _in_ranges(
        _("LA cannot tell which requests are urgent. How many should LA grant, to score most?"),
        share,
        {0.001: _("None of them"), 0.999: _("Some of them"), 2: _("All of them")},
        _("LA scores most by granting %(share)s of them.", share=percent(share)),
    )


def best_rule_for(seat: str, *kinds: type[Policy]) -> Derive:
    """Among the levers of these kinds or, with none given, the first few."""

    def derive(theory: LessonSolver) -> Question:
        rules = theory.rules
        keys = [each.key for each in rules.switches if isinstance(each.policy, kinds or Policy)]
        if len(keys := keys[:MAX_RULES_COMPARED]) < 2:
            raise InputError.because(_("LA has no lever"))
        text = _(
            "Each of A’s workers needs %(size)s GB, and the users adapt selfishly to any rule. "
            "Which of these gives %(seat)s the most points?",
            size=numeral(rules.heavy.worker_memory_gb * rules.regimes[0].worker_memory_factor),
            seat=seat,
        )
        scores = {k: theory.selfish(rules.standing_levers | {k}).expected[seat] for k in keys}
        return _best_lever(theory, text, scores)

    return derive


def light_users_points_under(kind: type[Policy], theory: LessonSolver) -> Question:
    rules, key = theory.rules, next(iter(levers_of(theory.rules, kind)))
    before, after = (
        theory.selfish(levers).expected["B"]
        for levers in (rules.standing_levers - {key}, rules.standing_levers | {key})
    )
    text = _(
        "LA chooses “%(rule)s”, and the users adapt selfishly. What happens to B’s points?",
        rule=lever_name(rules, key),
    )
    return _change(text, before, after)


def cost_of_selfishness(theory: LessonSolver) -> Question:
    """For a lesson that has no question of its own. Any lesson in rounds can answer it."""
    selfish = theory.selfish(theory.rules.first_levers).in_a_round()
    best = theory.optimum(theory.rules.first_levers, selfish.draw, ())
    text = _(
        "The users stop sharing in the best way, and each plays selfishly. What happens to the "
        "points that they score together?"
    )
    return _change(text, best.users_points, selfish.users_points)


def _under(rule: Phrase, question: Phrase) -> Phrase:
    return _("LA has chosen “%(rule)s”. %(question)s", rule=rule, question=question)


def _allocator(theory: LessonSolver) -> AllocatorCache:
    if theory.rules.live is None:
        raise InputError.because(_("the lesson is not played in real time"))
    return AllocatorCache(theory.rules)


def _menus(theory: LessonSolver) -> tuple[Sequence[int], Sequence[int]]:
    heavy, light = (theory.rules.menu_of(role).workers for role in (Role.A, Role.B))
    if min(len(heavy), len(light)) < 2:
        raise InputError.because(_("a user has only one move"))
    return heavy, light


def _best_reply(theory: LessonSolver, heavy: int, *, need: bool = True) -> Mapping[str, float]:
    replies = (Choice(workers=each) for each in theory.rules.menu_of(Role.B).workers)
    rounds = (one_round(theory, Choice(workers=heavy), each, need=need) for each in replies)
    return max((each.scores for each in rounds), key=lambda scores: scores["B"])


def _working_and_stopping(theory: LessonSolver, *, need: bool) -> tuple[float, float]:
    rules, most = theory.rules, _menus(theory)[0][-1]
    standing = rules.policies(rules.standing_levers)
    if most < rules.server.cores or "at_once" not in [p.when_it_shuts_down() for p in standing]:
        raise InputError.because(_("the shutdown does not come when the claim says"))
    stopped = one_round(theory, Choice(workers=most), Choice(action=Action.SHUT_DOWN), need=need)
    return _best_reply(theory, most, need=need)["B"], stopped.scores["B"]


def _change(text: Phrase, before: float, after: float) -> Question:
    return _in_ranges(
        text,
        after - before,
        {-CLEARLY: _("They fall"), CLEARLY: _("They stay the same"), 1e18: _("They rise")},
        _("They go from %(before)s to %(after)s.", before=numeral(before), after=numeral(after)),
    )


def _in_ranges(text: Phrase, value: float, ends: Mapping[float, Phrase], why: Phrase) -> Question:
    """`ends` has each option, by the value at which it stops being right. The last never does."""
    right = min(bisect(list(ends), value), len(ends) - 1)
    return Question(
        kind=Kind.QUIZ, text=text, options=tuple(ends.values()), right=(right,), explanation=why
    )


def _largest(text: Phrase, options: Sequence[tuple[Phrase, float]], why: Phrase) -> Question:
    best = max(value for _name, value in options)
    right = [at for at, (_name, value) in enumerate(options) if value > best - CLEARLY]
    return Question(
        kind=Kind.QUIZ,
        text=text,
        options=(*(name for name, _value in options), _("There is no difference")),
        right=(len(options),) if len(right) == len(options) else tuple(right),
        explanation=why,
    )


def _best_lever(
    theory: LessonSolver, text: Phrase, values: Mapping[str, float], unit: str = ""
) -> Question:
    named = [(lever_name(theory.rules, key), value) for key, value in values.items()]
    figures = [
        _("%(value)s%(unit)s with “%(rule)s”", value=numeral(value, 1), unit=unit, rule=name)
        for name, value in named
    ]
    return _largest(text, named, _("In theory, it is %(figures)s.", figures=listed(figures)))

"""Claims about nice, caps and penalties."""

from collections.abc import Iterator
from dataclasses import replace

from server_sim.engine.spec import Scheduler
from server_sim.errors import InputError
from server_sim.i18n import Phrase, joined, numeral, percent
from server_sim.i18n import phrase as _
from server_sim.lessons.claims.base import (
    CLEARLY,
    NEXT_TO_NONE,
    Claim,
    Finding,
    is_served,
    is_starved,
    levers_of,
    need_probability_of,
)
from server_sim.lessons.equilibrium import LessonSolver, PossibleRound, SelfishPlay
from server_sim.play.choices import Choice
from server_sim.play.draws import Draw
from server_sim.play.trials import Reason, Situation
from server_sim.policies import (
    CapWithRequests,
    CoreCap,
    ForcedNice,
    MemoryCap,
    OverloadPenalty,
    ProcessCap,
)

MAX_DELAY = 0.02
NEARLY_HALF = 0.6
# A δ, and a probability of need, at which no penalty should work.
IMPATIENT, SELDOM = 0.1, 0.1


def outcome_under(rule: Phrase, played: PossibleRound) -> Phrase:
    return _(
        "%(rule)s: A starts %(workers)s workers and scores %(heavy)s, and a B with a job scores "
        "%(light)s.",
        rule=rule,
        workers=numeral(played.situation.heavy.workers),
        heavy=numeral(played.scores["A"]),
        light=numeral(played.scores["B"]),
    )


def _be_nice(theory: LessonSolver) -> Iterator[Finding]:
    rules, nice = theory.rules, theory.rules.heavy_menu.nice
    if rules.light_count > 1:
        raise InputError.because(_("it is about one B"))

    def finishing(value: int) -> list[float]:
        moves = Choice(workers=rules.heavy.workers, nice=value), Choice(workers=rules.light.workers)
        situation = Situation(rules.standing_levers, rules.regimes[0].worker_memory_factor, *moves)
        trial = theory.played(situation, Draw(True, 1, 1)).trial
        if not (trial.heavy.ticks and trial.light.ticks):
            raise InputError.because(_("a job does not finish within the round"))
        return [trial.heavy.ticks, trial.light.ticks]

    (heavy, light), (heavy_then, light_then) = finishing(nice[0]), finishing(nice[-1])
    yield Finding(
        heavy_then <= (1 + MAX_DELAY) * heavy,
        _(
            "With %(workers)s workers, A is done after %(before)s ticks at nice %(low)s, and after "
            "%(after)s at nice %(high)s.",
            workers=rules.heavy.workers,
            before=numeral(heavy, 1),
            after=numeral(heavy_then, 1),
            low=nice[0],
            high=nice[-1],
        ),
    )
    yield Finding(
        light_then <= NEARLY_HALF * light,
        _(
            "With %(workers)s workers, B’s wait goes from %(before)s ticks to %(after)s.",
            workers=rules.light.workers,
            before=numeral(light, 1),
            after=numeral(light_then, 1),
        ),
    )


def _nice_loophole(theory: LessonSolver) -> Iterator[Finding]:
    rules, base = theory.rules, theory.rules.standing_levers
    need_probability_of(rules)
    nice, caps = base | {next(iter(levers_of(rules, ForcedNice)))}, levers_of(rules, ProcessCap)
    forced = theory.selfish(nice).in_a_round()
    usual = forced.situation._replace(heavy=Choice(workers=rules.heavy.workers))
    meant = theory.played(usual, forced.draw)
    yield Finding(is_served(rules, meant), outcome_under(_("Forced nice, as it is meant"), meant))
    yield Finding(
        is_starved(rules, forced), outcome_under(_("Forced nice, with a selfish A"), forced)
    )
    cap = max(caps, key=lambda key: caps[key].workers)
    closed = theory.selfish(nice | {cap})
    rule = _("Forced nice and a cap of %(workers)s", workers=numeral(caps[cap].workers))
    yield Finding(is_served(rules, closed.in_a_round()), outcome_under(rule, closed.in_a_round()))
    yield idle_share(closed.wasted_share(), should_idle=False)


def idle_share(share: float, *, should_idle: bool) -> Finding:
    sentence = _("Then %(share)s of the cores idle.", share=percent(share))
    return Finding((share > NEXT_TO_NONE) == should_idle, sentence)


def _ask_for_more(theory: LessonSolver) -> Iterator[Finding]:
    rules, base = theory.rules, theory.rules.standing_levers
    key = next(iter(levers_of(rules, CapWithRequests)))
    best, free = theory.selfish(base | {key}), theory.selfish(base - {key}).expected
    for seat, sign in (("B", 1), ("A", -1)):
        yield Finding(
            sign * (best.expected[seat] - free[seat]) > CLEARLY,
            _(
                "%(who)s expects %(capped)s a round with the cap, and %(free)s without.",
                who=seat,
                capped=numeral(best.expected[seat]),
                free=numeral(free[seat]),
            ),
        )
    never, always = (
        theory.solved(best.levers, best.regime, each).expected["LA"] for each in (0, 1)
    )
    yield Finding(
        best.expected["LA"] > max(never, always) + CLEARLY,
        _(
            "LA expects %(never)s by granting no request, %(always)s by granting all, and at best "
            "%(best)s, by granting %(share)s.",
            never=numeral(never),
            always=numeral(always),
            best=numeral(best.expected["LA"]),
            share=percent(best.grant_chance),
        ),
    )


def _memory(theory: LessonSolver) -> Iterator[Finding]:
    rules, base = theory.rules, theory.rules.standing_levers
    need_probability_of(rules)
    if rules.server_with(base).scheduler != Scheduler.PER_USER:
        raise InputError.because(_("the cores are not always shared fairly"))
    fair = theory.selfish(base).in_a_round()
    wanting = fair.situation._replace(light=Choice(workers=rules.light.workers))
    is_locked_out = theory.trials(wanting).light.reason == Reason.LOCKED_OUT
    yield Finding(is_starved(rules, fair) and is_locked_out, outcome_under(_("Fair share"), fair))
    capped = theory.selfish(base | {next(iter(levers_of(rules, MemoryCap)))}).in_a_round()
    yield Finding(
        is_served(rules, capped), outcome_under(_("Fair share with a memory cap"), capped)
    )


def _many_light_users(theory: LessonSolver) -> Iterator[Finding]:
    rules, base = theory.rules, theory.rules.standing_levers
    if rules.light_count < 2:
        raise InputError.because(_("the lesson has only one B"))
    caps = (key for key, cap in levers_of(rules, CoreCap).items() if cap.applies_to == "A")
    if (key := next(caps, None)) is None:
        raise InputError.because(_("no core cap applies to A alone"))
    free, capped = (theory.selfish(levers).expected for levers in (base - {key}, base | {key}))
    for seat in rules.light_seats:
        yield Finding(
            capped[seat] > free[seat] + CLEARLY,
            _(
                "%(who)s expects %(capped)s a round with the cap, and %(free)s without.",
                who=seat,
                capped=numeral(capped[seat]),
                free=numeral(free[seat]),
            ),
        )


def _overload_penalty(theory: LessonSolver) -> Iterator[Finding]:
    rules, base = theory.rules, theory.rules.standing_levers
    penalties = sorted(levers_of(rules, OverloadPenalty).items(), key=lambda each: each[1].cores)

    def finding(key: str, selfish: SelfishPlay, discount: float, *, should_work: bool) -> Finding:
        workers = selfish.in_a_round().situation.heavy.workers
        shares, is_firm = workers <= rules.server.cores / 2, selfish.solution.footing == "firm"
        sentence = _(
            "With a penalty of %(cores)s cores, δ = %(discount)s and need in %(need)s of the "
            "rounds, A starts %(workers)s workers.",
            cores=dict(penalties)[key].cores,
            discount=numeral(discount),
            need=percent(selfish.regime.need_chance),
            workers=numeral(workers),
        )
        if shares and not is_firm:
            caveat = _("That rests on B being harsh when it gains nothing by it.")
            sentence = joined(sentence, caveat)
        return Finding((shares and is_firm) == should_work, sentence)

    harshest, *milder = (key for key, _penalty in penalties)
    selfish = theory.selfish(base | {harshest})
    yield finding(harshest, selfish, rules.patience, should_work=True)
    for key in milder:
        yield finding(key, theory.selfish(base | {key}), rules.patience, should_work=False)
    impatient = replace(selfish, solution=selfish.game.solved(IMPATIENT))
    yield finding(harshest, impatient, IMPATIENT, should_work=False)
    seldom = theory.selfish(
        selfish.levers, selfish.regime.model_copy(update={"need_chance": SELDOM})
    )
    yield finding(harshest, seldom, rules.patience, should_work=False)


CLAIMS = (
    Claim(
        "be_nice",
        _("Nice costs the long job about 1%% and nearly halves the short one’s wait."),
        _be_nice,
    ),
    Claim(
        "nice_loophole",
        _("Forced nice is undone by more processes. A process cap closes the hole."),
        _nice_loophole,
    ),
    Claim(
        "ask_for_more",
        _(
            "A cap with requests helps B and costs A. With urgent rounds and a fee for asking, LA "
            "does best by granting only some."
        ),
        _ask_for_more,
    ),
    Claim(
        "memory",
        _("With the cores shared fairly, memory still locks B out, until it is capped too."),
        _memory,
    ),
    Claim("many_light_users", _("Every B gains when A is capped."), _many_light_users),
    Claim(
        "overload_penalty",
        _(
            "Only the harshest penalty makes an equal share pay, and only if A is patient and B "
            "comes often."
        ),
        _overload_penalty,
    ),
)

"""Comprehension checks. The engine works each one out from the lesson's own numbers."""

from collections.abc import Callable, Iterable

from server_sim import quantities
from server_sim.engine.spec import Scheduler
from server_sim.errors import InputError
from server_sim.i18n import Phrase, numeral, wording
from server_sim.i18n import phrase as _
from server_sim.lessons.claims.queues import requests_of
from server_sim.lessons.equilibrium import LessonSolver, PossibleRound
from server_sim.lessons.questions.question import Kind, Question
from server_sim.play.choices import Choice, Role
from server_sim.play.draws import Draw
from server_sim.play.rules import Rules
from server_sim.play.trials import Situation

MAX_OPTIONS = 4


def one_round(
    theory: LessonSolver, heavy: Choice, light: Choice, *, need: bool = True
) -> PossibleRound:
    """With the rules that always hold, and any further B staying away."""
    rules = theory.rules
    factor, others = rules.regimes[0].worker_memory_factor, rules.light_count - 1
    situation = Situation(rules.standing_levers, factor, heavy, light, (), (Choice(),) * others)
    return theory.played(situation, Draw(need, 1, factor, (False,) * others))


def payoff_table(theory: LessonSolver) -> tuple[tuple[Phrase, ...], ...]:
    """What each pair of moves scores, if the lesson has a table of payoffs."""
    if (table := theory.rules.payoffs.table) is None:
        return ()

    def cell(heavy: int, light: int) -> Phrase:
        scores = one_round(theory, Choice(workers=heavy), Choice(workers=light)).scores
        return _("A %(a)s · B %(b)s", a=numeral(scores["A"], 1), b=numeral(scores["B"], 1))

    heading = (_("Points"), *(_("B starts %(count)s", count=each) for each in table.columns))
    rows = (
        (_("A starts %(count)s", count=row), *(cell(row, each) for each in table.columns))
        for row in table.rows
    )
    return (heading, *rows)


def points_check(theory: LessonSolver) -> Question:
    if theory.rules.has_queue:
        return queue_check(theory)
    if (table := theory.rules.payoffs.table) is None:
        return cores_check(theory)
    heavy, light = table.rows[-1], table.columns[len(table.columns) // 2]
    scores = one_round(theory, Choice(workers=heavy), Choice(workers=light)).scores
    swapped = one_round(theory, Choice(workers=table.rows[0]), Choice(workers=light)).scores
    return _with_numbers(
        _(
            "A starts %(heavy)s. B has a job, and starts %(light)s. What does B score?",
            heavy=quantities.workers(heavy),
            light=quantities.workers(light),
        ),
        scores["B"],
        (scores["A"], swapped["B"], swapped["A"], 0),
        quantities.points,
        _(
            "A’s move picks the row, and B’s move picks the column. There, B scores %(points)s.",
            points=quantities.points(scores["B"]),
        ),
    )


def cores_check(theory: LessonSolver) -> Question:
    rules = theory.rules
    server, light = rules.server_with(rules.standing_levers), rules.light.workers
    fitting = [each for each in rules.menu_of(Role.A).workers if each and _fits(rules, each)]
    if not fitting:
        raise InputError.because(_("the two jobs never fit in the memory together"))
    # Three times B's makes for round numbers.
    heavy = min(fitting, key=lambda each: (each + light <= server.cores, abs(each - 3 * light)))
    first_step = one_round(theory, Choice(workers=heavy), Choice(workers=light)).trial.first_step
    cores = first_step.cores if first_step else {}
    sharing = (
        _("It shares them equally between the users who want them.")
        if server.scheduler == Scheduler.PER_USER
        else _("If there are more workers than cores, every worker gets an equal share.")
    )
    return _with_numbers(
        _(
            "The server has %(cores)s. %(sharing)s A starts %(heavy)s, and B starts %(light)s. "
            "How many cores does B get?",
            cores=quantities.cores(server.cores),
            sharing=sharing,
            heavy=quantities.workers(heavy),
            light=quantities.workers(light),
        ),
        cores.get("B", 0),
        (server.cores / 2, cores.get("A", 0), 0, server.cores),
        quantities.cores,
        _(
            "A gets %(heavy)s, and B gets %(light)s.",
            heavy=quantities.cores(cores.get("A", 0)),
            light=quantities.cores(cores.get("B", 0)),
        ),
    )


def queue_check(theory: LessonSolver) -> Question:
    rules = theory.rules
    alone, requested = rules.time_alone(Role.A), requests_of(rules, Role.A)[-1].requested_time
    return _with_numbers(
        _(
            "A’s job takes %(needed)s. A requests %(requested)s, and the job starts at once. When "
            "are its cores free again?",
            needed=quantities.ticks(alone),
            requested=quantities.ticks(requested),
        ),
        alone,
        (requested, (requested + alone) / 2, requested + alone),
        lambda value: _("After %(ticks)s", ticks=quantities.ticks(value)),
        _("The queue plans with the request, but the cores are free as soon as the job is done."),
    )


def memory_check(theory: LessonSolver) -> Question:
    rules = theory.rules
    size = rules.heavy.worker_memory_gb * rules.regimes[0].worker_memory_factor
    memory = rules.server_with(rules.standing_levers).memory_gb or 0
    fitting = [each for each in rules.menu_of(Role.A).workers if 0 < each * size < memory]
    if not fitting:
        return cores_check(theory)
    taken = fitting[-1] * size
    return _with_numbers(
        _(
            "The server has %(memory)s GB of memory, and each of A’s workers needs %(size)s GB. "
            "A starts %(workers)s. How much memory do they leave free?",
            memory=numeral(memory),
            size=numeral(size),
            workers=quantities.workers(fitting[-1]),
        ),
        memory - taken,
        (taken, memory / 2, max(0, memory - fitting[-1]), 0),
        lambda amount: _("%(size)s GB", size=numeral(amount, 1)),
        _(
            "A’s workers take %(taken)s GB. B’s job has to fit in what is left.",
            taken=numeral(taken, 1),
        ),
    )


def lever_name(rules: Rules, key: str) -> Phrase:
    return next(wording(each.name) for each in rules.levers if each.key == key)


def _fits(rules: Rules, heavy: int) -> bool:
    memory = rules.server_with(rules.standing_levers).memory_gb
    workers = (
        heavy * rules.heavy.worker_memory_gb + rules.light.workers * rules.light.worker_memory_gb
    )
    products = rules.heavy.product_memory_gb + rules.light.product_memory_gb
    return not memory or workers * rules.regimes[0].worker_memory_factor + products <= memory


def _with_numbers(
    text: Phrase,
    right: float,
    mistakes: Iterable[float],
    in_words: Callable[[float], Phrase],
    explanation: Phrase,
) -> Question:
    """`mistakes` are the answers that a misreading would give."""
    distinct = dict.fromkeys(round(each, 1) + 0.0 for each in (right, *mistakes, right + 1))
    values = sorted(list(distinct)[:MAX_OPTIONS])
    return Question(
        kind=Kind.CHECK,
        text=text,
        options=tuple(map(in_words, values)),
        right=(values.index(round(right, 1)),),
        explanation=explanation,
    )

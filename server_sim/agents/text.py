"""What a seat sees, as plain text for a language model. It is given no secret to give away."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from server_sim import quantities
from server_sim.agents.outcome_text import how_the_jobs_went
from server_sim.i18n import Phrase, Translate, numeral, wording
from server_sim.i18n import phrase as _
from server_sim.lessons import Lesson, instructions
from server_sim.play.choices import Action, Choice, role_of, seat_of
from server_sim.play.rounds import PRACTICE
from server_sim.play.rules import Rules
from server_sim.play.trials import Trial
from server_sim.play.visibility import Observation

Paragraph = Sequence[Phrase]

_WHEN_MEMORY_IS_FULL = {
    "swap": _("If the jobs need more memory than there is, everyone slows down."),
    "refuse": _("A job that needs more memory than is free must wait."),
    "kill": _("If the jobs need more memory than there is, the largest is killed."),
}


def as_text(paragraphs: Iterable[Paragraph], translate: Translate = str) -> str:
    return "\n\n".join(
        "\n".join(line.render(translate) for line in lines) for lines in paragraphs if lines
    )


def view(
    lesson: Lesson,
    seat: str,
    past: Sequence[tuple[Observation, Trial]],
    now: Observation | None,
    options: Mapping[int, Phrase],
) -> Iterator[Paragraph]:
    """`now` is the round that is being played, and `options` the moves that are open in it."""
    yield from briefing(lesson, seat)
    for sight, trial in past:
        yield [*_round(lesson.rules, sight), *how_the_jobs_went(sight, trial), *_scores(sight)]
    own = [sight.scores.get(seat) for sight, _trial in past if sight.number != PRACTICE]
    if own and None not in own:
        total = quantities.points(sum(filter(None, own)))
        yield [_("So far, you have %(points)s.", points=total)]
    if now:
        yield list(_round(lesson.rules, now))
    if options:
        moves = (_("%(number)s: %(move)s", number=at, move=move) for at, move in options.items())
        yield [_("It is your turn. Choose one of these moves by its number."), *moves]


def briefing(lesson: Lesson, seat: str) -> Iterator[Paragraph]:
    rules, role = lesson.rules, role_of(seat)
    yield [wording(each) for each in (lesson.name, lesson.story) if each]
    yield [
        _("You are %(seat)s.", seat=seat),
        instructions.stakes(rules, role),
        instructions.goal(rules, role),
    ]
    length = _("The game lasts %(rounds)s.", rounds=quantities.rounds(rules.rounds))
    yield [
        *([] if rules.continue_chance else [length]),
        *instructions.ground_rules(rules),
        *_memory(rules),
        *(line for own in instructions.instructions(rules).values() for line in own),
    ]
    if table := rules.payoffs.table:
        yield [
            _(
                "Workers: A %(heavy)s, B %(light)s. Points: A %(own)s, B %(other)s.",
                heavy=heavy,
                light=light,
                own=numeral(table.heavy[row][column]),
                other=numeral(table.light[row][column]),
            )
            for row, heavy in enumerate(table.rows)
            for column, light in enumerate(table.columns)
        ]
    if charge := rules.payoffs.charge:
        yield [_("Each worker costs its user %(points)s.", points=quantities.points(charge))]
    yield [
        _(
            "The rule “%(name)s” costs LA %(price)s a round. %(rule)s",
            name=wording(lever.name),
            price=quantities.points(lever.policy.price_per_period),
            rule=lever.policy.in_words(),
        )
        for lever in rules.levers
        if lever.switched_by != "nobody"
    ]


def move_in_words(rules: Rules, move: Choice) -> Phrase:
    lever = next((wording(each.name) for each in rules.levers if each.key == move.lever), None)
    of_administrator = {
        Action.KEEP: _("keep the rules as they are"),
        Action.SWITCH_ON: _("switch on “%(name)s”", name=lever),
        Action.SWITCH_OFF: _("switch off “%(name)s”", name=lever),
        Action.GRANT: _("grant A’s request"),
        Action.REFUSE: _("refuse A’s request"),
    }
    if move.action in of_administrator:
        return of_administrator[move.action]
    words = _work_in_words(move)
    if move.nice:
        words = _("%(move)s at nice %(nice)s", move=words, nice=move.nice)
    if move.asks:
        words = _("%(move)s, and ask for the cap to be lifted", move=words)
    return _("%(move)s, and book “%(name)s”", move=words, name=lever) if lever else words


def _work_in_words(move: Choice) -> Phrase:
    if move.action == Action.ON_DEMAND:
        return _("use the on-demand server")
    if move.requested_time and move.workers:
        return _("request %(ticks)s", ticks=quantities.ticks(move.requested_time))
    start = _("start %(workers)s", workers=quantities.workers(move.workers))
    if move.action == Action.SHUT_DOWN and move.workers:
        return _("%(move)s, and shut the server down in the next round", move=start)
    if move.action == Action.SHUT_DOWN:
        return _("shut the server down")
    return start if move.workers else _("start no workers")


def _memory(rules: Rules) -> Iterator[Phrase]:
    """A student sees this in the picture of the server."""
    if not rules.server.memory_gb or rules.payoffs.table:
        return
    yield _("The server has %(size)s GB of memory.", size=numeral(rules.server.memory_gb))
    if not _memory_shifts(rules):
        yield _memory_of_workers(rules, rules.regimes[0].worker_memory_factor)
    for seat, job in (("A", rules.heavy), ("B", rules.light)):
        if size := job.product_memory_gb:
            yield _("%(seat)s’s result grows to %(size)s GB.", seat=seat, size=numeral(size))
    if overflow := _WHEN_MEMORY_IS_FULL.get(rules.server.when_memory_is_full):
        yield overflow


def _memory_shifts(rules: Rules) -> bool:
    return len({regime.worker_memory_factor for regime in rules.regimes}) > 1


def _memory_of_workers(rules: Rules, factor: float) -> Phrase:
    return _(
        "Each of A’s workers needs %(heavy)s GB, and each of B’s %(light)s GB.",
        heavy=numeral(rules.heavy.worker_memory_gb * factor),
        light=numeral(rules.light.worker_memory_gb * factor),
    )


def _round(rules: Rules, sight: Observation) -> Iterator[Phrase]:
    if sight.number == PRACTICE:
        yield _("Practice round. Its points do not count.")
    else:
        yield _("Round %(number)s", number=sight.number)
    for lever in rules.levers:
        if lever.key in sight.levers and lever.switched_by != "nobody":
            yield _("The rule “%(name)s” is on.", name=wording(lever.name))
    if sight.server_down:
        yield _("The server is down.")
    if _memory_shifts(rules):
        yield _memory_of_workers(rules, sight.worker_memory_factor)
    for penalty in (each for each in sight.penalties if each.tier):
        cores = quantities.cores(penalty.cores)
        yield _("A penalty holds %(seat)s to %(cores)s.", seat=penalty.user, cores=cores)
    if (sight.urgency or 1) > 1:
        yield _("The round is urgent for A.")
    for seat, need in sight.needs.items():
        if need is not None:
            yield (
                _("%(seat)s has a job.", seat=seat)
                if need
                else _("%(seat)s has no job.", seat=seat)
            )
    for turn, move in sight.moves.items():
        yield _("%(seat)s’s move: %(move)s.", seat=seat_of(turn), move=move_in_words(rules, move))


def _scores(sight: Observation) -> Iterator[Phrase]:
    for seat, score in sight.scores.items():
        yield _("%(seat)s gets %(points)s.", seat=seat, points=quantities.points(score))

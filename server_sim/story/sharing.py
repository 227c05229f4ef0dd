"""The chapters in which the player is a user: what users do to each other, left alone."""

from dataclasses import replace
from statistics import fmean

from server_sim import quantities
from server_sim.i18n import Phrase, listed, numeral, percent
from server_sim.i18n import phrase as _
from server_sim.lessons import ideas
from server_sim.scenario import Scenario
from server_sim.simulation import simulate
from server_sim.story.days import CORES, MINUTES, REPORT_CORES, WORKER_GB, Day, Rule, user
from server_sim.story.steps import (
    Bar,
    Film,
    Moment,
    Name,
    Play,
    Predict,
    See,
    Step,
    Tell,
    yes_or_no,
)

_MINUTES_ALONE = 160
_SERIAL_FRACTION = 0.1
_TINY_WORKER_GB = 0.003

_FORCED_NICE = Rule(_("A must be nice"), {"kind": "forced_nice", "applies_to": "A"})
_SHUTDOWN = Rule(_("B can shut down"), {"kind": "right_to_shut_down", "applies_to": "B"})


def _bare(value: object) -> Phrase:
    return Phrase("%(value)s", {"value": value})


def _minutes(value: float) -> Phrase:
    return _("%(count)s minutes", count=numeral(value, 0))


def _alone(workers: int) -> tuple[float, Film]:
    job = {"name": "A", "work": _MINUTES_ALONE, "serial_fraction": _SERIAL_FRACTION}
    scenario = {"server": {"cores": CORES}, "actors": [job | {"workers": workers}]}
    result = simulate(Scenario.parse(scenario))
    shown = user("A", "A") | {"workers": workers, "done": 1, "mood": "happy"}
    chart = result.chart().model_dump(mode="json")
    film = {"scene": {"cores": CORES, "jobs": [shown]}, "chart": chart, "ticks": result.duration}
    return result.duration, film | {"pace": result.duration / _MINUTES_ALONE}


def more_workers() -> list[Step]:
    runs = {count: _alone(count) for count in (1, 2, 4, CORES, 2 * CORES)}
    (slowest, first), (fastest, _film) = runs[1], runs[CORES]
    guesses = sorted([slowest / CORES, fastest, slowest / 2])
    moves = [(_bare(count), str(count)) for count in runs]

    def tried(count: int) -> Moment:
        minutes, film = runs[count]
        values = {"workers": quantities.workers(count), "time": _minutes(minutes)}
        if count < CORES:
            text = _("With %(workers)s, it takes %(time)s. Now try more.", **values)
        elif count == CORES:
            text = _("With %(workers)s, it takes %(time)s.", **values)
        else:
            text = _(
                "With %(workers)s, it still takes %(time)s. They take turns at the cores.", **values
            )
        return Moment(text, film, moves, is_the_answer=count >= CORES)

    empty = {"scene": {"cores": CORES, "jobs": [user("A", "A")]}}
    start = Moment(_("Try it. How many workers do you start?"), empty, moves)
    return [
        Tell(
            _(
                "You are A, and your thesis needs a big simulation. So you log in to the "
                "department’s server, a computer that people share. Each tile is a core, which "
                "does the computing. Think of a kitchen with %(count)s stoves.",
                count=CORES,
            ),
            empty,
        ),
        Predict(
            _(
                "To use the cores, you start workers. They are like cooks: they split the job "
                "between them, and each needs a stove. One worker alone takes %(time)s.",
                time=_minutes(slowest),
            ),
            first,
            _("How long will %(count)s workers take?", count=CORES),
            [_minutes(each) for each in guesses],
            guesses.index(fastest),
        ),
        Play({"start": start} | {str(count): tried(count) for count in runs}),
        See(
            _("How long your simulation takes"),
            [
                Bar(quantities.workers(n), time / slowest, _minutes(time), "A")
                for n, (time, _f) in runs.items()
            ],
            _(
                "Going from 1 worker to 2 saved you %(first)s. Going from 4 to 8 saved only "
                "%(last)s, since some steps of a job cannot be split. But the server costs you "
                "nothing, so why not take it all?",
                first=_minutes(slowest - runs[2][0]),
                last=_minutes(runs[4][0] - runs[8][0]),
            ),
        ),
        Name(
            ideas.Idea(
                _("Diminishing returns"),
                _("Each extra worker helps less than the one before."),
                _("A second cook speeds up dinner. A tenth cook only gets in the way."),
            )
        ),
    ]


def _your_report(day: Day) -> Phrase:
    if day.is_in_time:
        return _("Your report is ready in time.")
    return _("At the deadline, your report is only %(share)s done.", share=percent(day.report))


def someone_else() -> list[Step]:
    modest, greedy = Day(CORES - REPORT_CORES), Day(4 * CORES)
    guesses = sorted([greedy.report, 0.5, 1.0])
    days = {"greedy": greedy, "less": Day(CORES), "modest": modest}
    moves = [(_("A runs %(count)s", count=day.heavy), key) for key, day in days.items()]
    start = Moment(
        _("Your workers are ready."),
        replace(greedy, light=0).with_light_waiting("B"),
        [(_("Start my report"), "greedy")],
    )
    moments = {
        key: Moment(
            _("%(result)s What if A ran another number of workers?", result=_your_report(day)),
            day.film("B"),
            moves,
            is_the_answer=True,
        )
        for key, day in days.items()
    }
    return [
        Predict(
            _(
                "Now you are B. Your report is due at three o’clock, in %(time)s, and needs "
                "%(cores)s until then. But A is there already, and has started %(workers)s. All "
                "workers take equal turns at the cores, so more workers mean a bigger share.",
                time=_minutes(MINUTES),
                cores=quantities.cores(REPORT_CORES),
                workers=quantities.workers(greedy.heavy),
            ),
            replace(greedy, light=0).film("B"),
            _("You start %(count)s workers. How much gets done in time?", count=REPORT_CORES),
            [percent(each) for each in guesses],
            guesses.index(greedy.report),
        ),
        Play({"start": start} | moments),
        See(
            _("How much of your report gets done in time"),
            [
                day.bar(_("A runs %(workers)s", workers=quantities.workers(day.heavy)))
                for day in reversed(days.values())
            ],
            _(
                "A is not being mean. Extra workers are free, and each one wins more turns. The "
                "whole cost lands on you, and A does not even see it."
            ),
        ),
        Name(ideas.EXTERNALITY),
    ]


def _race_from(day: Day, moments: dict[str, Moment], opening: Phrase) -> Day:
    """Adds the moments of a race in which A doubles whenever that pays. Returns where it ends."""
    here, doubled = f"{day.heavy} {day.light}", replace(day, light=2 * day.light)
    double = (_("Double my workers"), f"{doubled.heavy} {doubled.light}")
    moments[here] = Moment(opening, day.film("B"), [double, (_("Hold back"), f"{here} held")])
    held = _("You hold back, and A does not. %(result)s", result=_your_report(day))
    moments[f"{here} held"] = Moment(held, day.film("B"), [double])
    answered = replace(doubled, heavy=2 * day.heavy)
    if answered.heavy_cores <= doubled.heavy_cores:
        text = _(
            "The memory overflows, which slows the whole server: the red cores do no work. "
            "%(result)s You are both stuck, since whoever cuts back alone gets even less.",
            result=_your_report(doubled),
        )
        moments[double[1]] = Moment(text, doubled.film("B"), [], is_the_answer=True)
        return doubled
    onward = (_("The next day"), f"{answered.heavy} {answered.light}")
    moments[double[1]] = Moment(
        _("It worked! %(result)s", result=_your_report(doubled)), doubled.film("B"), [onward]
    )
    text = _("A noticed the slowdown, and doubled too. %(result)s", result=_your_report(answered))
    return _race_from(answered, moments, text)


def arms_race() -> list[Step]:
    first = Day(CORES, heavy_gb=WORKER_GB)
    shared = replace(first, heavy=CORES - REPORT_CORES)
    moments: dict[str, Moment] = {}
    last = _race_from(
        first, moments, _("%(result)s What do you do tomorrow?", result=_your_report(first))
    )
    gains = [last.report > shared.report, last.heavy_cores > shared.heavy_cores]
    light_cores = [day.report * REPORT_CORES for day in (shared, last)]

    def bar(label: Phrase, cores: float, seat: str) -> Bar:
        return Bar(label, cores / REPORT_CORES, quantities.cores(cores), seat)

    return [
        Predict(
            _(
                "Another day, and this time you fight back: you can start more workers too. But so "
                "can A. The tank on the right is the server’s memory. It is like counter space, "
                "and "
                "every worker needs some."
            ),
            first.film("B"),
            _("Compared with sharing half and half, who ends up better off?"),
            [_("I do"), _("A does"), _("Nobody")],
            [*gains, True].index(True),
        ),
        Play(moments, next(iter(moments))),
        See(
            _("The cores that each of you gets"),
            [
                bar(_("A, if you share"), shared.heavy_cores, "A"),
                bar(_("You, if you share"), light_cores[0], "B"),
                bar(_("A, after the race"), last.heavy_cores, "A"),
                bar(_("You, after the race"), light_cores[1], "B"),
            ],
            _(
                "Every step made sense for the one who took it. Yet you both end with less than "
                "if you had started %(workers)s each.",
                workers=quantities.workers(REPORT_CORES),
            ),
        ),
        Name(ideas.COMMONS),
    ]


def being_nice() -> list[Step]:
    days = {
        count: Day(count, rules=(_FORCED_NICE,), heavy_gb=_TINY_WORKER_GB)
        for count in (8, 80, 800, 8000)
    }
    moves = [(_bare(numeral(count)), str(count)) for count in days]

    def tried(day: Day) -> Moment:
        values = {"cores": quantities.cores(day.heavy_cores), "share": percent(day.report)}
        text = _("You get %(cores)s, and B is in time. Try more.", **values)
        if not day.is_in_time:
            text = _("You get %(cores)s, and B’s report is only %(share)s done.", **values)
        return Moment(text, day.film("A"), moves, is_the_answer=not day.is_in_time)

    start = Moment(
        _("You are nice, but you want those cores. How many workers?"),
        replace(days[8], heavy=0).before("A"),
        moves,
    )
    return [
        yes_or_no(
            _(
                "You are A again. The administrator has forced your workers to be “nice”: each "
                "takes only a tiny turn when others want the cores. Look, B is in time. Your new "
                "job’s workers need hardly any memory."
            ),
            days[8].film("A"),
            _("Can you still push B out?"),
            is_so=not all(day.is_in_time for day in days.values()),
        ),
        Play({"start": start} | {str(count): tried(day) for count, day in days.items()}),
        See(
            _("How much of B’s report gets done in time"),
            [day.bar(_("%(count)s nice workers", count=numeral(n))) for n, day in days.items()],
            _(
                "A nice worker takes only a tiny turn. But the rule does not count the workers, "
                "and "
                "thousands of tiny turns add up to almost everything."
            ),
        ),
        Name(ideas.LOOPHOLE),
    ]


_WEEK = (_("Monday"), _("Tuesday"), _("Wednesday"), _("Thursday"))


def _week(grabbed: Day, stopped: Day, shared: Day) -> dict[str, Moment]:
    """A takes everything until it has seen a shutdown. From then on it expects one if B is late."""
    again = [(_("Start the week again"), "0")]
    moments = {}
    for at, name in enumerate(_WEEK):
        is_last = at == len(_WEEK) - 1
        text = _(
            "%(day)s. A takes almost everything, so your report will be %(share)s done.",
            day=name,
            share=percent(grabbed.report),
        )
        choices = [(_("Put up with it"), str(at + 1)), (_("Shut it down"), f"{at} stopped")]
        moments[str(at)] = Moment(text, grabbed.film("B"), choices)
        after = again if is_last else [(_("The next day"), f"{at + 1} shared")]
        text = _("You pull the plug. Today you get nothing done, and neither does A.")
        moments[f"{at} stopped"] = Moment(text, stopped.film("B"), after, is_the_answer=is_last)
        text = _(
            "%(day)s. Now that you have really done it, A leaves room. %(result)s",
            day=name,
            result=_your_report(shared),
        )
        moments[f"{at} shared"] = Moment(text, shared.film("B"), again, is_the_answer=True)
    del moments["0 shared"]
    text = _("The week is over. You never did it, so A never had a reason to change.")
    return moments | {str(len(_WEEK)): Moment(text, grabbed.film("B"), again, is_the_answer=True)}


def _daily(days: list[Day]) -> Phrase:
    return _bare(listed([percent(day.report) for day in days]))


def tomorrow() -> list[Step]:
    grabbed = Day(2 * CORES, rules=(_SHUTDOWN,))
    stopped = replace(grabbed, light_does="shuts_down")
    sparing = (replace(grabbed, heavy=count) for count in range(1, grabbed.heavy))
    shared = max((day for day in sparing if day.is_in_time), key=lambda day: day.heavy_cores)
    weeks = [
        (_("If you put up with it"), [grabbed] * len(_WEEK)),
        (_("If you shut down on the first day"), [stopped] + [shared] * (len(_WEEK) - 1)),
    ]
    bars = [
        Bar(label, fmean(day.report for day in days), _daily(days), "B") for label, days in weeks
    ]
    return [
        yes_or_no(
            _(
                "You are B again, and you have a weapon: you can shut the server down for the "
                "day. That ruins A’s work, and your own too. You warn A: “Leave me room, or I "
                "pull the plug.”"
            ),
            replace(grabbed, light=0).film("B"),
            _("Are words alone enough to make A leave room?"),
            is_so=stopped.report >= grabbed.report,
        ),
        Play(_week(grabbed, stopped, shared), "0"),
        See(
            _("How much of your report gets done on each of four days"),
            bars,
            _(
                "Pulling the plug loses today’s report, but A leaves room from then on. If there "
                "were no tomorrow, it would be pure loss, and A would be right to call your bluff."
            ),
        ),
        Name(ideas.CREDIBLE_THREAT),
    ]

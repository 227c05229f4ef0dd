"""The chapters in which the player is a user: what users do to each other, left alone."""

from dataclasses import replace
from fractions import Fraction

from server_sim import quantities
from server_sim.i18n import Phrase, numeral, percent
from server_sim.i18n import phrase as _
from server_sim.lessons import ideas
from server_sim.scenario import Scenario
from server_sim.simulation import simulate
from server_sim.story.days import CORES, MINUTES, REPORT_CORES, WORKER_GB, Day, Rule, user
from server_sim.story.steps import Bar, Film, Moment, Name, Play, Predict, See, Step, yes_or_no
from server_sim.theory.repeated.triggers import Trigger

_MINUTES_ALONE = 120
_SERIAL_FRACTION = 0.1

FORCED_NICE = Rule(_("A must be nice"), {"kind": "forced_nice", "applies_to": "A"})
_SHUTDOWN = Rule(_("B can shut down"), {"kind": "right_to_shut_down", "applies_to": "B"})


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
    moves = [(_("%(count)s", count=count), str(count)) for count in runs]

    def tried(count: int) -> Moment:
        minutes, film = runs[count]
        values = {"workers": quantities.workers(count), "time": _minutes(minutes)}
        text = _("With %(workers)s, it takes %(time)s.", **values)
        if count > CORES:
            text = _(
                "With %(workers)s, it still takes %(time)s. They have to share the cores.", **values
            )
        return Moment(text, film, moves, is_the_answer=count >= CORES)

    start = Moment(
        _("Try it. How many workers do you start?"),
        {"scene": {"cores": CORES, "jobs": [user("A", "A")]}},
        moves,
    )
    return [
        Predict(
            _(
                "You are A, and your thesis needs a big simulation. This is a server, a computer "
                "that people share. Each tile is a core, which does the computing. A worker is a "
                "copy of your program, and uses one core. One worker takes %(time)s.",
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
                "The second worker saved you %(first)s. The last four together saved only "
                "%(last)s. Some steps of a job cannot be split. But the server is free, so why "
                "not take it all?",
                first=_minutes(slowest - runs[2][0]),
                last=_minutes(runs[CORES - 4][0] - fastest),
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
    return _("At three, your report is only %(share)s done.", share=percent(day.report))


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
                "Now you are B. Your report is due at three, in %(time)s. It needs %(cores)s for "
                "all that time. But A is already there, with %(workers)s, and every worker gets "
                "an equal share of the server.",
                time=_minutes(MINUTES),
                cores=quantities.cores(REPORT_CORES),
                workers=quantities.workers(greedy.heavy),
            ),
            replace(greedy, light=0).film("B"),
            _("You start %(count)s workers. How much is done at three?", count=REPORT_CORES),
            [percent(each) for each in guesses],
            guesses.index(greedy.report),
        ),
        Play({"start": start} | moments),
        See(
            _("How much of your report is done at three"),
            [
                day.bar(_("A runs %(workers)s", workers=quantities.workers(day.heavy)))
                for day in reversed(days.values())
            ],
            _(
                "A is not being mean. More workers get A a bigger share, and cost A nothing. The "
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
            "Now the memory is full, and the red cores waste their time shuffling it. "
            "%(result)s Neither of you gains by doubling again, or by going back alone.",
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
                "You can start more workers too, and win back your share. Of course, A can do the "
                "same. The tank on the right is the server’s memory, and every worker needs some."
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
    days = {count: Day(count, rules=(FORCED_NICE,)) for count in (8, 80, 800, 8000)}
    moves = [(_("%(count)s", count=numeral(count)), str(count)) for count in days]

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
                "You are A again. Workers can be “nice”: they give way to others, and use what is "
                "left. The administrator has forced yours to be nice. Look: B is in time, and "
                "no core is wasted."
            ),
            days[8].film("A"),
            _("Can you still push B out?"),
            is_so=not all(day.is_in_time for day in days.values()),
        ),
        Play({"start": start} | {str(count): tried(day) for count, day in days.items()}),
        See(
            _("How much of B’s report is done at three"),
            [day.bar(_("%(count)s nice workers", count=numeral(n))) for n, day in days.items()],
            _(
                "A nice worker asks for very little. But the rule does not count the workers, and "
                "thousands of tiny shares add up to almost everything."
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
            "%(day)s. Now A believes you, and leaves room. %(result)s",
            day=name,
            result=_your_report(shared),
        )
        moments[f"{at} shared"] = Moment(text, shared.film("B"), again, is_the_answer=True)
    del moments["0 shared"]
    text = _("The week is over. You never did it, so A never had a reason to change.")
    return moments | {str(len(_WEEK)): Moment(text, grabbed.film("B"), again, is_the_answer=True)}


def tomorrow() -> list[Step]:
    grabbed = Day(2 * CORES, rules=(_SHUTDOWN,))
    stopped = replace(grabbed, light_does="shuts_down")
    sparing = (replace(grabbed, heavy=count) for count in range(1, grabbed.heavy))
    shared = max((day for day in sparing if day.is_in_time), key=lambda day: day.heavy_cores)
    # Putting up with it saves today's report, and loses the room on every later day.
    late, none, whole = (Fraction(str(day.report)) for day in (grabbed, stopped, shared))
    least = Trigger(cooperate=whole, deviate=whole + late - none, punish=late).min_discount()
    assert least is not None
    weeks = [
        (_("You put up with it"), [grabbed] * len(_WEEK)),
        (_("You shut down on Monday"), [stopped] + [shared] * (len(_WEEK) - 1)),
    ]
    means = [(label, sum(day.report for day in days) / len(days)) for label, days in weeks]
    return [
        yes_or_no(
            _(
                "You are B again, and you have a weapon: you can shut the server down for the "
                "day. That ruins A’s work, and your own too. You warn A: “Leave me room, or I "
                "pull the plug.”"
            ),
            replace(grabbed, light=0).film("B"),
            _("Is the warning enough to make A leave room?"),
            is_so=stopped.report >= grabbed.report,
        ),
        Play(_week(grabbed, stopped, shared), "0"),
        See(
            _("How much of your reports you get done, Monday to Thursday"),
            [Bar(label, mean, percent(mean), "B") for label, mean in means],
            _(
                "For one day alone, a late report beats none, so A knows that you are bluffing. "
                "It changes if you will meet again. Here, pulling the plug pays once the chance "
                "of another day together is above %(chance)s.",
                chance=percent(least),
            ),
        ),
        Name(ideas.CREDIBLE_THREAT),
    ]

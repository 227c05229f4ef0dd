"""The chapters in which the player sets the rules, and A adapts to them."""

from dataclasses import replace

from server_sim import quantities
from server_sim.i18n import Phrase, percent
from server_sim.i18n import phrase as _
from server_sim.lessons.ideas import Idea
from server_sim.story.days import CORES, MEMORY_GB, REPORT_CORES, WORKER_GB, Day, Rule
from server_sim.story.steps import Moment, Name, Play, Predict, See, Step, yes_or_no

_LARGE_WORKER_GB = MEMORY_GB / CORES

_CAP = Rule(_("Worker cap"), {"kind": "process_cap", "workers": CORES - REPORT_CORES})
_FAIR = Rule(_("Fair share"), {"kind": "fair_share"})
_MEMORY_CAP = Rule(_("Memory cap"), {"kind": "memory_cap", "memory_gb": 0.75 * MEMORY_GB})
_ON_DEMAND = Rule(_("On demand"), {"kind": "on_demand", "applies_to": "B", "cores": REPORT_CORES})


def _report(day: Day) -> Phrase:
    if day.is_in_time:
        return _("B’s report is ready in time.")
    return _("B’s report is only %(share)s done.", share=percent(day.report))


def _in_two_steps(first: tuple[Phrase, Day], button: Phrase, then: tuple[Phrase, Day]) -> Play:
    """A rule that seems to work, and what comes of it."""
    at_first = Moment(first[0], first[1].film("LA"), [(button, "then")])
    return Play({"start": at_first, "then": Moment(then[0], then[1].film("LA"), [], True)})


def _bigger_server(now: Day) -> tuple[list[Step], Day]:
    bought = replace(now, size=2)
    adapted = bought.once_heavy_adapts()
    opening = _(
        "Now you run the server. You are the administrator, LA for short. B knocks on your door: "
        "the report was only %(share)s "
        "done. You have four ideas. The first is to buy a server that is twice as big.",
        share=percent(now.report),
    )
    question = _("Will B be in time from now on?")
    first = _(
        "It helps: B gets %(share)s done. But A has seen the free memory.",
        share=percent(bought.report),
    )
    then = _("A’s plans grew with the server. %(result)s", result=_report(adapted))
    return [
        yes_or_no(opening, now.film("LA"), question, is_so=adapted.is_in_time),
        _in_two_steps((first, bought), _("A week later"), (then, adapted)),
    ], adapted


def _cap(now: Day) -> tuple[list[Step], Day]:
    capped = replace(now, rules=(_CAP,))
    away = replace(capped, light=0)
    idle = 1 - away.result.utilisation
    opening = _(
        "Back to the small server. Your second idea is a cap: nobody may run more than "
        "%(workers)s. That leaves room for B.",
        workers=quantities.workers(CORES - REPORT_CORES),
    )
    first = _("%(result)s A’s other workers are kept out.", result=_report(capped))
    then = _(
        "For most of the week B is not here. Then %(share)s of the server idles, while A waits.",
        share=percent(idle),
    )
    guesses = sorted([1 - idle, 0.75, 1.0])
    question = _("On a day without B, how much of the server is used?")
    answers = [percent(each) for each in guesses]
    return [
        Predict(opening, capped.before("LA"), question, answers, guesses.index(1 - idle)),
        _in_two_steps((first, capped), _("A day without B"), (then, away)),
    ], capped


def _fair_share(now: Day) -> tuple[list[Step], Day]:
    fair = replace(now, rules=(_FAIR,), when_memory_is_full="refuse")
    large = replace(fair, heavy_gb=_LARGE_WORKER_GB).once_heavy_adapts()
    opening = _(
        "Your last idea is fair share. The cores are split equally between the people who are "
        "there, however many workers they start. When B is away, A gets them all."
    )
    first = _("%(result)s Extra workers no longer help A.", result=_report(fair))
    then = _(
        "A’s next job fills the memory to the brim. There is no room for B’s workers to start."
    )
    return [
        yes_or_no(opening, fair.before("LA"), _("Is B safe now?"), is_so=large.is_in_time),
        _in_two_steps((first, fair), _("A’s next job"), (then, large)),
    ], large


def _on_demand(now: Day) -> tuple[list[Step], Day]:
    rented = replace(now, rules=(_ON_DEMAND,), light_does="on_demand")
    opening = _(
        "Your third idea is to rent a small second server, only while B has a report due. That "
        "is called on demand."
    )
    loses = [rented.heavy_cores < now.heavy_cores, rented.report < now.report, True]
    answers = (_("A does"), _("B does"), _("Neither"))
    text = _(
        "%(result)s And A, who grabbed, is rewarded with all %(cores)s. The one who pays is you.",
        result=_report(rented),
        cores=quantities.cores(rented.heavy_cores),
    )
    before = replace(rented, light_does=None).before("LA")
    return [
        Predict(
            opening,
            before,
            _("Who gets fewer cores than with no rule?"),
            answers,
            loses.index(True),
        ),
        Play({"start": Moment(text, rented.film("LA"), [], is_the_answer=True)}),
    ], rented


def four_rules() -> list[Step]:
    now = Day(CORES, heavy_gb=WORKER_GB).once_heavy_adapts()
    tried = [each(now) for each in (_bigger_server, _cap, _on_demand, _fair_share)]
    labels = [
        _("Bigger server"),
        _("Worker cap, with idle cores"),
        _("Second server, with rent to pay"),
        _("Fair share, when A fills the memory"),
    ]
    return [
        *(step for steps, _day in tried for step in steps),
        See(
            _("How much of B’s report got done in the end"),
            [
                now.bar(_("No rule")),
                *(day.bar(label) for label, (_steps, day) in zip(labels, tried, strict=True)),
            ],
            _(
                "The bigger server failed once A adapted. The cap and the second server work, but "
                "both have a cost. Fair share worked with no waste, until the memory ran out."
            ),
        ),
        Name(
            Idea(
                _("Incentives"),
                _("People adapt to a rule, so judge it by what it makes them want to do."),
                _("A city widens its motorway, more people drive, and the traffic jam returns."),
            )
        ),
    ]


def _tricks(*rules: Rule) -> dict[str, tuple[Phrase, Day]]:
    usual = Day(4 * CORES, rules=rules, heavy_gb=WORKER_GB, when_memory_is_full="refuse")
    return {
        "many": (_("Many workers"), usual),
        "tiny": (_("Thousands of tiny ones"), replace(usual, heavy=8000, heavy_gb=0.001)),
        "large": (_("Fill the memory"), replace(usual, heavy=CORES, heavy_gb=_LARGE_WORKER_GB)),
    }


def real_server() -> list[Step]:
    tricks = _tricks(_FAIR, _MEMORY_CAP)
    away = replace(tricks["many"][1], light=0)
    moves = [
        *((label, key) for key, (label, _day) in tricks.items()),
        (_("Wait until B leaves"), "away"),
    ]
    moments = {
        "start": Moment(
            _("Be A one last time, and try every trick."),
            replace(away, heavy=0, light=REPORT_CORES).before("A"),
            moves,
        )
    }
    for key, (_label, day) in tricks.items():
        values = {"cores": quantities.cores(day.heavy_cores), "result": _report(day)}
        text = _("You get %(cores)s. %(result)s Try another trick.", **values)
        if is_capped := day.result.actor("A").workers < day.heavy:
            text = _("The memory cap keeps some of your workers out. %(result)s", **values)
        moments[key] = Moment(text, day.film("A"), moves, is_the_answer=is_capped)
    text = _(
        "With B gone you get %(cores)s, so nothing is wasted.",
        cores=quantities.cores(away.heavy_cores),
    )
    moments["away"] = Moment(text, away.film("A"), moves)
    rule_sets = [
        (_("Only a memory cap"), (_MEMORY_CAP,)),
        (_("Only fair share"), (_FAIR,)),
        (_("Both together"), (_FAIR, _MEMORY_CAP)),
    ]
    worst = [
        (label, min((day for _l, day in _tricks(*rules).values()), key=lambda day: day.report))
        for label, rules in rule_sets
    ]
    return [
        yes_or_no(
            _(
                "Two things can run out, so try two rules together: fair share for the cores, and "
                "a cap so that nobody can fill the memory alone. Real servers have both built in."
            ),
            tricks["many"][1].before("LA"),
            _("Can A still make B late?"),
            is_so=not worst[-1][1].is_in_time,
        ),
        Play(moments),
        See(
            _("How much of B’s report gets done, if A tries every trick"),
            [day.bar(label) for label, day in worst],
            _(
                "On a real server, find out what runs out, and share that by person. Let anyone "
                "use what would otherwise idle. Then watch what people do next."
            ),
        ),
        Name(
            Idea(
                _("Mechanism design"),
                _("Do not ask people to be good. Set the rules so that grabbing does not pay."),
                _("One child cuts the cake and the other chooses, so the pieces come out equal."),
            )
        ),
    ]

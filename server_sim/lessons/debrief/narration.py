"""What this class did, in plain sentences."""

from collections import Counter
from collections.abc import Iterator, Sequence
from statistics import fmean

from server_sim import quantities
from server_sim.i18n import Phrase, listed, numeral, percent, wording
from server_sim.i18n import phrase as _
from server_sim.lessons.debrief.figures import (
    has_a_wide_menu,
    heavy_workers,
    overreach,
    played_and_theory,
)
from server_sim.lessons.debrief.rounds import Compared, Review
from server_sim.play.choices import ANSWER, LIGHTS, Action, Choice, Role

# Relative changes below these are not worth a word.
_TREND = 0.15
_CLOSE = 0.03
_FINISHED = 0.99


def about_the_class(review: Review) -> Iterator[Phrase]:
    if not review.shared:
        if any(each.source.moves_by_programs for each in review.rounds):
            yield _(
                "Only programs and bots played, and a debrief tells of students. The programs’ "
                "moves and points are in moves.csv, among the downloads."
            )
        else:
            yield _("No student made a move, so there is nothing to tell.")
        return
    for topic in (_together, _light, _heavy, _requests, _rules, _left_out):
        yield from topic(review)


def _together(review: Review) -> Iterator[Phrase]:
    points = played_and_theory(review.shared, lambda play: play.users_points)
    played, selfish, optimum = points.played or 0.0, points.selfish, points.optimum or 0.0
    yield _(
        "Together, the users in a group scored %(played)s a round. By sharing well, they could "
        "have scored %(optimum)s.",
        played=quantities.points(played),
        optimum=numeral(optimum, 1),
    )
    if selfish is None:
        return
    if abs(played - selfish) <= _CLOSE * abs(optimum):
        yield _(
            "Purely selfish players would score about the same: %(selfish)s.",
            selfish=numeral(selfish, 1),
        )
    elif played > selfish:
        yield _(
            "Purely selfish players would score less: %(selfish)s.", selfish=numeral(selfish, 1)
        )
    else:
        yield _(
            "Even purely selfish players would score more: %(selfish)s.",
            selfish=numeral(selfish, 1),
        )


def _heavy(review: Review) -> Iterator[Phrase]:
    own = [each for each in review.rounds if each.own_move("A")]
    asks_for_time = review.rules.asks_for_time
    if asks_for_time and own:
        needed = review.rules.time_alone(Role.A)
        yield _(
            "A’s job took %(needed)s, and A requested %(requested)s on average.",
            needed=quantities.ticks(needed),
            requested=numeral(fmean(e.played.situation.heavy.requested_time for e in own), 0),
        )
    elif took_more := overreach(review.rules, own):
        yield _(
            "A started more workers than its share of the cores in %(count)s of %(rounds)s.",
            count=numeral(sum(took_more)),
            rounds=quantities.rounds(len(own)),
        )
    if solved := [each for each in own if each.selfish]:
        same = sum(each.own_move("A") in each.selfish_moves for each in solved)
        yield _(
            "In %(share)s of the rounds, A did just what a purely selfish player would do.",
            share=percent(same / len(solved)),
        )
    groups = Counter(each.source.state.number for each in own)
    # A lesson that was ended early has last rounds that only the quickest groups played.
    if len(numbers := sorted(n for n in groups if 2 * groups[n] >= max(groups.values()))) < 2:
        return
    first, last = (
        heavy_workers(review.rules, [e for e in own if e.source.state.number == number]).played or 0
        for number in (numbers[0], numbers[-1])
    )
    if abs(last - first) <= _TREND * first:
        return
    is_wide = has_a_wide_menu(review.rules)
    yield _(
        "A went from %(first)s in round %(early)s to %(last)s in round %(late)s (%(measure)s).",
        first=quantities.ticks(first)
        if asks_for_time
        else quantities.workers(first, 1 if first < 10 else 0),
        last=numeral(last, 1 if last < 10 else 0),
        early=numbers[0],
        late=numbers[-1],
        measure=_("geometric mean") if is_wide else _("mean"),
    )


def _light(review: Review) -> Iterator[Phrase]:
    rules = review.rules
    moves = [
        (each, seat, move)
        for each in review.rounds
        for seat in rules.light_seats
        if (move := each.own_move(seat))
    ]
    # The same rounds as B's points in the figures.
    if Role.B in review.bot_roles:
        jobs = [(e, seat) for e in review.shared for seat in rules.light_seats if e.has_work(seat)]
    else:
        jobs = [(e, s) for e in review.rounds for s in e.source.counted_points() if s in LIGHTS]
    done = [
        dict(zip(rules.light_seats, each.played.trial.lights, strict=False)).get(seat)
        for each, seat in jobs
    ]
    is_partial = rules.payoffs.scored_on == "work" and any(r.need_chance < 1 for r in rules.regimes)
    if done and is_partial:
        yield _(
            "B finished %(count)s of %(jobs)s, and scored %(points)s for a job on average.",
            count=numeral(sum(bool(job and job.done >= _FINISHED) for job in done)),
            jobs=quantities.jobs(len(done)),
            points=quantities.points(fmean(each.played.scores[seat] for each, seat in jobs)),
        )
    if is_partial and len({each.source.state.number for each, _seat in jobs}) < 2:
        yield _("B had a job in one round at most, so its figures say little.")
    if waits := [job.wait for job in done if job and rules.has_queue]:
        yield _("B waited in line for %(ticks)s on average.", ticks=quantities.ticks(fmean(waits)))
    if stops := [e.has_work(seat) for e, seat, move in moves if move.action == Action.SHUT_DOWN]:
        yield _(
            "B shut the server down %(times)s, and had a job to lose in %(share)s of the cases.",
            times=quantities.times(len(stops)),
            share=percent(sum(stops) / len(stops)),
        )
    if rules.bookable and moves:
        share = sum(bool(move.lever) for _each, _seat, move in moves) / len(moves)
        yield _("B booked the next round with %(share)s of its moves.", share=percent(share))


def _requests(review: Review) -> Iterator[Phrase]:
    if asked := [e for e in review.rounds if (e.own_move("A") or Choice()).asks]:
        urgent = sum(each.played.draw.urgency > 1 for each in asked) / len(asked)
        yield _("Of A’s requests for more, %(share)s came in urgent rounds.", share=percent(urgent))
    if answers := [move for each in review.rounds if (move := each.own_move(ANSWER))]:
        granted = sum(move.action == Action.GRANT for move in answers) / len(answers)
        yield _("LA granted %(share)s of the requests.", share=percent(granted))


def _rules(review: Review) -> Iterator[Phrase]:
    if not (
        ruled := _last_rounds([each for each in review.rounds if "LA" in each.source.students])
    ):
        return
    names = {lever.key: lever.name for lever in review.rules.switches}
    kept = Counter(
        key for each in ruled for key in sorted(each.source.state.levers) if key in names
    )
    if not kept:
        yield _("No LA ended with a rule of its own in force.")
        return
    count = max(kept.values())
    key, *tied = (each for each in names if kept[each] == count)
    if tied:
        levers = listed([_("“%(name)s”", name=wording(names[each])) for each in (key, *tied)])
        if len(ruled) == 1:
            yield _("In the end, LA had these rules in force: %(levers)s.", levers=levers)
        else:
            yield _(
                "In the end, these rules tied as the most used: %(levers)s. Each was in force for "
                "%(count)s of the %(all)s LAs.",
                levers=levers,
                count=count,
                all=len(ruled),
            )
        return
    yield _(
        "In the end, the rule that most LAs had in force was “%(lever)s”: %(count)s of %(all)s.",
        lever=wording(names[key]),
        count=count,
        all=len(ruled),
    )


def _last_rounds(rounds: Sequence[Compared]) -> list[Compared]:
    return list({each.source.group: each for each in rounds}.values())


def _left_out(review: Review) -> Iterator[Phrase]:
    moves = sum(len(each.source.state.moves) for each in review.rounds)
    by_programs = sum(each.source.moves_by_programs for each in review.rounds)
    by_bots = sum(len(each.source.by_bots) for each in review.rounds) - by_programs
    if by_programs:
        yield _(
            "Programs made %(count)s of the %(all)s moves. They count as bots here, and not as "
            "students.",
            count=numeral(by_programs),
            all=numeral(moves),
        )
    if review.includes_bots:
        yield _(
            "Every round had a bot among its users, so the figures for a group include bots’ moves."
        )
    elif by_bots:
        yield _(
            "Bots made %(count)s of the %(all)s moves, in empty seats or when time ran out. Those "
            "are left out. Figures for a whole group use only the rounds in which students "
            "played both A and B.",
            count=numeral(by_bots),
            all=numeral(moves),
        )

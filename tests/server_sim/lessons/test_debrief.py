from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from server_sim.lessons.debrief import Debrief, GroupRound, debrief, figures
from server_sim.lessons.debrief.rounds import Review
from server_sim.lessons.equilibrium import LessonSolver
from server_sim.play.choices import Action, Choice, Role
from server_sim.play.draws import Draw
from server_sim.play.rounds import RoundState, ways_to_work
from server_sim.play.scoring import points
from server_sim.play.trials import Situation, run_trial
from server_sim.progress import unwatched
from tests.support.lessons import LESSONS
from tests.support.rules import LEVERS, reference_rules, score_round

THEORY = LessonSolver(reference_rules())
NEED = Draw(True, 1, 1)


def played(slug, group, number, heavy, light, *, need=True, by_bots=()):
    rules = LESSONS[slug].rules
    moves = {
        "A": Choice(workers=heavy),
        "B": Choice(workers=light) if isinstance(light, int) else light,
    }
    state = RoundState(number, Draw(need, 1, 1), rules.first_levers, moves=moves)
    students = {"A": 10 * group, "B": 10 * group + 1}
    return GroupRound(
        group, state, score_round(rules, state)[0].scores, students, frozenset(by_bots)
    )


@pytest.mark.parametrize(
    ("levers", "workers", "scores"),
    [([], 96, (9.258, 0.233)), (["nice"], 32, (7.071, 10)), (["demand"], 32, (10, 10))],
)
def test_selfish_play_is_the_reference_games(levers, workers, scores):
    found = THEORY.selfish(frozenset(levers)).in_a_round()
    assert found.situation.heavy.workers == workers
    assert (found.scores["A"], found.scores["B"]) == pytest.approx(scores, abs=1e-3)


@settings(max_examples=40)
@given(st.frozensets(st.sampled_from(sorted(LEVERS)), max_size=4), st.booleans(), st.data())
def test_merged_trials_score_as_the_engine_does_and_none_beats_the_optimum(levers, need, data):
    rules, draw = THEORY.rules, Draw(need, 1, 1)
    moves = [data.draw(st.sampled_from(ways_to_work(rules, levers, r))) for r in (Role.A, Role.B)]
    situation = Situation(levers, 1, *moves)
    merged = THEORY.played(situation, draw)
    assert merged.scores == pytest.approx(
        points(rules, run_trial(rules, situation)[0], need=need, urgency=1)
    )
    assert merged.users_points <= THEORY.optimum(levers, draw, ()).users_points + 1e-6


def test_no_one_of_several_bs_gains_by_leaving_the_equilibrium():
    rules = LESSONS["many-light-users"].rules.model_copy(
        update={"regimes": reference_rules(regimes=[{"need_chance": 1}]).regimes}
    )
    theory = LessonSolver(rules)
    found = theory.selfish(frozenset(["core-cap"])).in_a_round()
    for move in ways_to_work(rules, frozenset(), Role.B):
        other = theory.played(found.situation._replace(light=move), found.draw)
        assert other.scores["B"] <= found.scores["B"] + 1e-9


@pytest.fixture(scope="module")
def found():
    stop = Choice(action=Action.SHUT_DOWN)
    rounds = [
        *(played("shutdown", 1, 1, 4, 2), played("shutdown", 1, 2, 4, stop, need=False)),
        *(played("shutdown", 2, 1, 2, 1), played("shutdown", 2, 2, 2, 1, need=False)),
        *(played("shutdown", 3, n, 1, 1, need=n == 1, by_bots=["A"]) for n in (1, 2)),
    ]
    return Debrief.model_validate_json(debrief(LESSONS["shutdown"], rounds).model_dump_json())


def test_the_class_stands_beside_equilibrium_and_optimum_with_bots_left_out(found):
    first, second = found.by_round
    assert vars(first.workers) == {"played": 3, "selfish": 4, "optimum": 2}
    assert vars(first.points) == pytest.approx(
        {"played": (5.2 + 12) / 2, "selfish": 5.2, "optimum": 12}
    )
    assert vars(second.wasted_cores) == pytest.approx({"played": 3, "selfish": 0.5, "optimum": 0})
    assert found.overall.scores == pytest.approx({"A": 7.2 / 4, "B": 22 / 3})


def test_the_sentences_say_what_this_class_did(found):
    assert list(map(str, found.sentences)) == [
        "Together, the users in a group scored 4.8 points a round. By sharing well, they could "
        "have scored 8.",
        "Purely selfish players would score less: 4.3.",
        "B finished 2 of 3 jobs, and scored 7.3 points for a job on average.",
        "B had a job in one round at most, so its figures say little.",
        "B shut the server down once, and had a job to lose in 0% of the cases.",
        "A started more workers than its share of the cores in 2 of 4 rounds.",
        "In 50% of the rounds, A did just what a purely selfish player would do.",
        "Bots made 2 of the 12 moves, in empty seats or when time ran out. Those are left out. "
        "Figures for a whole group use only the rounds in which students played both A and B.",
    ]


def test_the_same_moves_are_replayed_under_other_policies(found):
    replays = {str(each.name): each for each in found.replays}
    assert replays["No rule"].same_moves.scores["A"] == pytest.approx((3.2 + 3.5 + 2 + 2) / 4)
    assert replays["No rule"].adapted.scores == pytest.approx({"A": 3.35, "B": 2})
    assert replays["Process cap"].same_moves.scores["B"] == 10


def test_students_are_placed_within_their_role_and_ties_share_a_place(found):
    places = {each.id: each.place for each in found.students}
    assert places == {20: 1, 10: 2, 30: None, 21: 1, 31: 1, 11: 3}
    own = next(each for each in found.students if each.id == 11)
    assert "number 3 of 3 in your role" in " ".join(map(str, own.sentences))


def test_a_lesson_that_nobody_played_has_a_debrief_too():
    assert "nothing to tell" in str(debrief(LESSONS["escalation"], []).sentences[0])


def test_a_move_that_ties_with_the_best_is_selfish_too():
    rules = LESSONS["nice-loophole"].rules
    moves = {"A": Choice(workers=6720), "B": Choice(workers=16)}
    state = RoundState(1, NEED, frozenset(["tight-cap"]), moves=moves)
    only = GroupRound(1, state, score_round(rules, state)[0].scores, {"A": 1, "B": 2}, frozenset())
    sentences = map(str, debrief(LESSONS["nice-loophole"], [only]).sentences)
    assert "In 100% of the rounds, A did just what a purely selfish player would do." in sentences


def test_a_round_that_was_shut_down_counts_as_it_was_played():
    first = played("delayed-punishment", 1, 1, 4, Choice(action=Action.SHUT_DOWN, workers=2))
    down = RoundState(2, NEED, first.state.levers, server_down=True)
    found = debrief(
        LESSONS["delayed-punishment"],
        [first, GroupRound(1, down, {"A": 0, "B": 0}, first.students, frozenset())],
    )
    assert [each.same_moves.users_points for each in found.replays[:2]] == pytest.approx([2.6, 5.2])


def test_each_group_has_its_shutdowns(found):
    assert [(each.number, each.shutdowns) for each in found.by_group] == [(1, 1), (2, 0), (3, 0)]


def test_a_trend_ends_in_a_round_that_half_of_the_groups_played():
    rounds = [played("shutdown", g, n, n, 1) for g in (1, 2, 3) for n in (1, 2)]
    rounds.append(played("shutdown", 3, 3, 4, 1))
    said = map(str, debrief(LESSONS["shutdown"], rounds).sentences)
    assert "A went from 1 worker in round 1 to 2 in round 2 (mean)." in said


def test_many_combinations_of_rules_are_shown_rule_by_rule():
    lesson, move = LESSONS["open-server"], {"A": Choice(workers=32), "B": Choice(workers=16)}
    keys = [lever.key for lever in lesson.rules.levers][:4]
    sets = [frozenset(each) for size in (1, 2) for each in combinations(keys, size)]
    states = [RoundState(n, NEED, levers, moves=move) for n, levers in enumerate(sets, start=1)]
    scored = [(each, score_round(lesson.rules, each)[0].scores) for each in states]
    review = Review(
        lesson.rules, [GroupRound(1, *e, {"A": 1, "B": 2}, frozenset()) for e in scored], unwatched
    )
    rows = figures.by_policy(review)
    assert [(each.levers, each.summary.rounds) for each in rows] == [([k], 4) for k in sorted(keys)]


def test_a_students_summary_leaves_out_the_rounds_that_it_says_it_does():
    own = [played("shutdown", 1, 1, 1, 1), played("shutdown", 1, 2, 1, 1, need=False)]
    missed = played("shutdown", 1, 3, 2, 2, by_bots=["B"])

    def told(rounds):
        found = debrief(LESSONS["shutdown"], rounds)
        return next([*map(str, each.sentences)] for each in found.students if each.role == "B")

    assert "You had a job in 1 of 2 rounds." in told(own)
    left_out = "This leaves out 1 round in which a bot moved for you."
    assert told([*own, missed]) == [*told(own), left_out]

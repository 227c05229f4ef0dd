"""Seeds, rematching and decision times."""

from collections import defaultdict
from random import Random

import pytest

from games.classroom.models import Move, Seat
from games.classroom.services.rooms import controls
from server_sim.errors import RefusedError
from tests.support.classroom import enter
from tests.support.exports import exported, rows_in


def played(lecture, *columns):
    lecture.play_out(Random(1))
    rows = rows_in(exported(lecture.room, "moves.csv"))
    return [tuple(row[key] for key in columns) for row in rows]


def test_the_same_seed_gives_the_same_groups_and_draws(new_class):
    def session(seed):
        lecture = new_class(6, slugs=["private-need"], rounds=4, seed=seed, rematches=True)
        return played(lecture, "group", "round", "role", "player_id", "need", "score")

    assert session(0) == session(0) != session(1)


@pytest.mark.parametrize("students", [7, 8])
def test_rematched_students_meet_others_and_keep_their_role_and_their_points(new_class, students):
    lecture = new_class(students, slugs=["escalation"], rounds=4, seed=3, rematches=True)
    roles, points, groups = defaultdict(set), defaultdict(float), defaultdict(set)
    for who, role, score, *where in played(lecture, "player_id", "role", "score", "group", "round"):
        roles[who].add(role)
        points[who] += float(score)
        groups[tuple(where)].add(who)
    assert len(set(map(frozenset, groups.values()))) > 4
    for number, player in enumerate(lecture.players, start=1):
        assert len(roles[str(number)]) == 1
        assert Seat.objects.get(player=player).score == pytest.approx(points[str(number)], abs=0.01)


def test_a_rematched_student_is_shown_their_own_earlier_rounds(new_class):
    lecture = new_class(8, slugs=["escalation"], rounds=4, seed=3, rematches=True)
    lecture.play_out(Random(1))
    for player in lecture.players:
        view = enter(player.pk)
        own = Move.objects.filter(player=player).order_by("round__number")
        shown = [each["moves"][view["role"]]["workers"] for each in view["history"]]
        assert shown == [each.workers for each in own]


def test_a_lesson_whose_moves_reach_into_the_next_round_is_not_rematched(new_class):
    with pytest.raises(RefusedError, match="would hit a stranger"):
        new_class(slugs=["delayed-punishment"], rematches=True)


def test_a_decision_is_timed_from_the_students_turn_without_any_pause(new_class):
    lecture = new_class(2, slugs=["no-punishment"], rounds=1)
    lecture.time.shift(20)
    lecture.read_briefings()
    lecture.wait(3)
    lecture.move("A", 4)
    controls.pause(lecture.room.pk)
    lecture.time.shift(500)
    controls.resume(lecture.room.pk)
    lecture.wait(5)
    lecture.move("B", 2)
    assert [float(each) for (each,) in played(lecture, "decision_seconds")] == [3, 5]

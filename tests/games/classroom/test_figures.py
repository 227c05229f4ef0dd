"""A figure is the same in the debrief, on the leaderboard, on a phone and in the exports."""

from random import Random
from statistics import fmean

import pytest

from games.classroom.services import debriefs
from games.classroom.services.play import lockstep
from tests.support.classroom import switch_on
from tests.support.exports import exported, rows_in


def debrief_of(lecture, work):
    run = debriefs.debrief_run(lecture.room.current_part().pk)
    work()
    run.refresh_from_db()
    return debriefs.result_of(run).treatments[0]


def test_a_bot_in_las_seat_is_in_none_of_las_figures(new_class, work):
    lecture = new_class(5, slugs=["bigger-server"], rounds=4)
    for _round in range(4):
        for group in (1, 2):
            lecture.play_round(heavy=32, light=16, group=group)
            if not lecture.group_state(group).is_over:
                lecture.next_round(group)
    assert lecture.group_state(2).round_state.levers, "the bot has bought something"

    found = debrief_of(lecture, work)
    student = lecture.group_state(1).seats["LA"].score / 4
    assert (found.overall.scores["LA"], found.overall.price) == (pytest.approx(student), 0)
    assert fmean(each.scores["LA"] for each in found.by_round) == pytest.approx(student)


@pytest.mark.parametrize(("students", "slug"), [(5, "bigger-server"), (7, "ask-for-more")])
def test_the_debrief_the_leaderboard_and_the_summary_give_one_mean(new_class, work, students, slug):
    lecture = new_class(students, slugs=[slug], rounds=5)
    lecture.move("A", 32)
    lockstep.close_round(lecture.room.pk)
    lecture.play_out(Random(1))

    found = debrief_of(lecture, work)
    summary = {row["role"]: row for row in rows_in(exported(lecture.room, "summary.csv"))}
    for role, mean in found.overall.scores.items():
        board = [each for each in found.students if each.role == role and each.rounds]
        rounds = [each.rounds for each in board]
        assert fmean([each.points for each in board], rounds) == pytest.approx(mean)
        assert float(summary[role]["mean_score"]) == pytest.approx(mean)
        assert int(summary[role]["rounds"]) == sum(rounds)


def test_a_role_that_only_bots_played_is_marked(new_class, work):
    lecture = new_class(2, slugs=["bigger-server"])
    lecture.play_out(Random(0))
    assert debrief_of(lecture, work).bot_roles == ["LA"]


def test_rules_that_tie_are_all_named(new_class, work):
    lecture = new_class(6, rounds=2)
    levers = lecture.group_state().game.rules.switches[:2]
    for group, lever in enumerate(levers, start=1):
        lecture.play_round(lever=switch_on(lever.key), group=group)
        lecture.next_round(group)
        lecture.play_round(group=group)
    assert (
        f"In the end, these rules tied as the most used: “{levers[0].name}” and "
        f"“{levers[1].name}”. Each was in force for 1 of the 2 LAs."
    ) in map(str, debrief_of(lecture, work).sentences)

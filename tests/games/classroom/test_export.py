from io import BytesIO

from openpyxl import load_workbook

from games.classroom.services.students import seating
from tests.support.classroom import switch_on
from tests.support.exports import exported, rows_in


def rows_of(room):
    return rows_in(exported(room, "moves.csv"))


def test_there_is_one_row_for_each_seat_in_each_scored_round(new_class):
    lecture = new_class(4)
    lecture.play_round(lever=switch_on("cap"))
    lecture.next_round()
    lecture.play_round(heavy=96)
    lecture.next_round()
    lecture.play_round(group=2)
    rows = {(row["group"], row["round"], row["role"]): row for row in rows_of(lecture.room)}
    assert len(rows) == 9
    capped, bot = rows["1", "2", "A"], rows["2", "1", "B"]
    assert (capped["workers"], capped["workers_run"]) == ("96", "32")
    assert (capped["made_by"], capped["levers_in_force"]) == ("player", "cap")
    assert (bot["made_by"], bot["nickname"]) == ("bot", "")


def test_a_latecomer_is_not_credited_with_a_bots_rounds(new_class):
    lecture = new_class(1)
    lecture.play_round()
    lecture.come_late("late")
    assert [row["nickname"] for row in rows_of(lecture.room)] == ["student 0", "", ""]


def test_a_seat_with_no_move_names_who_sat_there_then(new_class):
    lecture = new_class(rounds=1)
    lecture.come_late("keeps the room open")
    administrator = lecture.group_state().players["LA"]
    lecture.play_round()
    seating.remove(lecture.room.pk, administrator.pk)
    row = rows_of(lecture.room)[2]
    assert (row["role"], row["made_by"], row["nickname"]) == ("LA", "", administrator.nickname)


def test_the_summary_has_the_students_own_moves_and_excel_has_real_times(new_class):
    lecture = new_class(4)
    for group, workers in ((1, 16), (2, 96)):
        lecture.play_round(heavy=workers, group=group)
    summary = {row["role"]: row for row in rows_in(exported(lecture.room, "summary.csv"))}
    assert (summary["A"]["moves"], summary["A"]["mean_workers"]) == ("2", "56")
    assert summary["LA"]["moves"] == "1"
    assert "cap" in {row["lever"] for row in rows_in(exported(lecture.room, "levers.csv"))}
    heading, first, *_rest = load_workbook(BytesIO(exported(lecture.room, "all.xlsx")))[
        "moves"
    ].values
    assert dict(zip(heading, first, strict=True))["made_at"].isoformat() == "2030-01-01T00:00:00"
    assert rows_of(lecture.room)[0]["made_at"] == "2030-01-01T00:00:00+00:00"

import pytest

from games.accounts.models import Visitor
from games.classroom.realtime import snapshots, topics
from games.classroom.services.play import chat
from games.classroom.services.rooms import controls
from games.classroom.services.students import joining, seating
from server_sim.errors import RefusedError
from tests.support.exports import exported, rows_in


@pytest.fixture
def lecture(new_class):
    return new_class(6, has_chat=True, asks_student_id=True)


def test_a_message_reaches_its_group_and_the_teacher_and_nobody_else(lecture, sent):
    chat.send_message(lecture.id_of("B"), "  Take 16,\n\u202eor else ")
    reached = {channel for channel, messages in sent.items() if messages[-1]["type"] == "said"}
    own = {topics.of_player(lecture.room.pk, pk) for pk in lecture.seating()[0].values()}
    assert reached == {*own, topics.of_console(lecture.room.pk)}
    assert [each["text"] for each in lecture.view("A")["chat"]] == ["Take 16, or else"]
    assert lecture.view("A", group=2)["chat"] == []
    assert snapshots.for_console(lecture.room.pk)["chat"][0]["role"] == "B"


def test_the_teacher_can_switch_it_off(lecture):
    controls.configure(lecture.room.pk, controls.Settings(has_chat=False))
    with pytest.raises(RefusedError, match="closed"):
        chat.send_message(lecture.id_of("A"), "hello")


@pytest.mark.parametrize("text", [" ", "x" * 201])
def test_an_empty_or_long_message_is_refused(lecture, text):
    with pytest.raises(RefusedError, match="1 to 200"):
        chat.send_message(lecture.id_of("A"), text)


def test_a_flood_is_refused_for_some_seconds(lecture):
    for _message in range(chat.MAX_IN_A_BURST):
        chat.send_message(lecture.id_of("A"), "now")
    with pytest.raises(RefusedError, match="Too many"):
        chat.send_message(lecture.id_of("A"), "now")
    lecture.wait(10)
    chat.send_message(lecture.id_of("A"), "now")


def test_participation_counts_own_moves_and_only_the_teacher_gets_it(lecture):
    joining.join(lecture.room.pk, Visitor("unseated"), "Otter", "=s123")
    seating.change(lecture.room.pk, lecture.id_of("B"), nickname="Renamed")
    chat.send_message(lecture.id_of("B"), "a secret deal")
    lecture.move("A", 32)
    lecture.wait(121)
    rows = {row["nickname"]: row for row in rows_in(exported(lecture.room, "participation.csv"))}
    heavy = rows[lecture.group_state().players["A"].nickname]
    counted = ("rounds", "moves_made", "moves_missed", "messages")
    assert [heavy[key] for key in counted] == ["1", "1", "0", "0"]
    assert [rows["Renamed"][key] for key in counted] == ["1", "0", "1", "1"]
    assert (rows["Otter"]["student_id"], rows["Otter"]["rounds"]) == ("'=s123", "0")
    assert rows_in(exported(lecture.room, "chat.csv"))[0]["text"] == "a secret deal"
    for_others = exported(lecture.room, "all.json", for_others=True)
    assert not [each for each in (b"s123", b"secret deal", b"participation") if each in for_others]

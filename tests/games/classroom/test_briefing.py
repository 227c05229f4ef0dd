"""No move is timed while its player reads the briefing."""

from games.classroom.services.play.timers import SECONDS_FOR_THE_BRIEFING


def test_a_reader_has_the_whole_time_for_the_move_afterwards(new_class):
    lecture = new_class(reads_at_once=False)
    lecture.wait(80)
    assert lecture.view("B")["reading_briefing"] == ["A", "B", "LA"]
    lecture.read_briefings()
    assert lecture.view("A")["seconds_left"]["A"] == 2 * 30


def test_a_reader_who_never_finishes_does_not_stall_the_group(new_class):
    lecture = new_class(reads_at_once=False)
    lecture.wait(2 * 30 + SECONDS_FOR_THE_BRIEFING)
    assert lecture.group_state().moves["A"].source == "timeout"


def test_a_latecomer_gets_the_briefing_too(new_class):
    lecture = new_class(1)
    lecture.read_briefings()
    late = lecture.come_late("Wren")
    assert late["reading_briefing"] == [late["role"]]

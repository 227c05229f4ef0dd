"""A teacher sees how long a game of random length will be, and can draw again."""

from random import Random

import pytest

from games.classroom.models import Round
from games.classroom.services.rooms import lengths, parts
from server_sim.errors import RefusedError


def test_the_game_lasts_as_long_as_the_teacher_was_last_told(new_class):
    lecture = new_class(2, slugs=["shutdown"], start=False, rounds=None, practice=False)
    first = lengths.to_come(lecture.room)
    lengths.redraw(lecture.room.pk)
    second = lengths.to_come(lecture.room)
    assert first["rounds"] != second["rounds"]
    parts.start(lecture.room.pk)
    lecture.play_out(Random(0))
    assert Round.objects.count() == second["rounds"]


def test_it_cannot_be_drawn_again_once_a_round_may_be_the_last(new_class):
    lecture = new_class(2, slugs=["shutdown"], rounds=2, practice=False)
    lecture.play_round(2, 2)
    assert lengths.to_come(lecture.room)
    lecture.next_round()
    assert lengths.to_come(lecture.room) is None
    with pytest.raises(RefusedError):
        lengths.redraw(lecture.room.pk)

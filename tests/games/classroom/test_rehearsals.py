import pytest

from games.classroom.run_kinds.rehearsal import WORTH_WAITING, RehearsalParameters
from games.classroom.services import rehearsals
from server_sim.errors import RefusedError


@pytest.mark.parametrize("cause", ["a class is playing", "waited too long"])
def test_one_that_waited_in_the_queue_does_not_surprise_anyone(
    new_class, teacher, frozen, work, settings, cause
):
    settings.REHEARSAL_URL = "http://127.0.0.1:1"
    rehearsals.begin(RehearsalParameters(teacher=teacher.pk))
    with pytest.raises(RefusedError, match="under way"):
        rehearsals.begin(RehearsalParameters(teacher=teacher.pk))
    new_class() if "class" in cause else frozen.shift(2 * WORTH_WAITING)
    work()
    assert cause in rehearsals.latest(teacher.pk).error

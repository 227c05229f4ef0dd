import asyncio
import time

import pytest

from frontend import sync_bridge

TURNS = 200


@pytest.mark.parametrize(
    ("is_a_class", "patience", "waits_to_the_end"),
    [(True, 60, True), (True, 0.005, False), (False, 60, False)],
    ids=["for a class", "not for ever", "not for other work"],
)
def test_homework_waits_while_the_loop_is_busy(monkeypatch, is_a_class, patience, waits_to_the_end):
    monkeypatch.setattr(sync_bridge, "MAX_SECONDS_GIVEN_WAY", patience)
    bridge, turns = sync_bridge.PatientBridge("test", 1, head_start=60), []

    async def keep_busy():
        for turn in range(TURNS):
            if is_a_class:
                bridge.note_that_a_class_has_acted()
            turns.append(time.sleep(0.001) or turn)
            await asyncio.sleep(0)

    async def both():
        return await asyncio.gather(keep_busy(), bridge(turns.__len__))

    assert (asyncio.run(both())[1] == TURNS) == waits_to_the_end

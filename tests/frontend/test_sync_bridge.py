import asyncio
import time

from frontend import sync_bridge


def test_homework_waits_while_a_class_keeps_the_loop_busy_but_not_for_ever(monkeypatch):
    async def turns_before_homework(class_turns, patience):
        monkeypatch.setattr(sync_bridge, "MAX_SECONDS_GIVEN_WAY", patience)
        turns = []

        async def play():
            for turn in range(class_turns):
                time.sleep(0.001)
                turns.append(turn)
                await asyncio.sleep(0)

        playing = asyncio.create_task(play())
        seen = await sync_bridge.PatientBridge("test", 1, head_start=1)(turns.__len__)
        playing.cancel()
        return seen

    assert asyncio.run(turns_before_homework(50, patience=60)) == 50
    assert asyncio.run(turns_before_homework(10_000, patience=0.01)) < 10_000

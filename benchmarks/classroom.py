"""A class against a scratch `serve`, over real sockets: `python -m benchmarks.classroom`.

Every student moves at a random moment within `--spread` seconds of being able to. A sample runs
from a group's last move being sent to its last member having the result.
"""

import argparse
import asyncio
import json
import random
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import psutil
from websockets.asyncio.client import connect

from tests.support.server import Client, Server

SECONDS_BETWEEN_PINGS = 5
SECONDS_FOR_WORKERS_TO_START = 8
JOINING_AT_ONCE = 40
GIVE_UP_SECONDS = 600


class Rehearsal:
    def __init__(self, spread):
        self.spread = spread
        self.chance = random.Random(0)
        self.last_move_at = {}
        self.results_at = defaultdict(list)
        self.moves_sent = 0

    async def play(self, handshake, in_lobby):
        async with connect(**handshake) as socket, asyncio.TaskGroup() as tasks:
            state, answered = {}, set()
            pinging = tasks.create_task(
                keep_asking(socket, lambda: {"type": "ping", "sequence": state.get("sequence")})
            )
            async for text in socket:
                message = json.loads(text)
                assert message["type"] != "refused", message
                if message["type"] == "lobby":
                    in_lobby.release()
                elif message["type"] == "stale":
                    await socket.send('{"type": "sync"}')
                if message["type"] != "state":
                    continue
                state = message
                where = state["group"], state["round"]["number"]
                is_scored = bool(state["round"]["trial"])
                if (is_scored or state["options"]) and (where, is_scored) not in answered:
                    answered.add((where, is_scored))
                    if is_scored:
                        self.results_at[where].append(time.perf_counter())
                    if state["over"]:
                        break
                    tasks.create_task(self.answer(socket, where, state["options"]))
            pinging.cancel()

    async def answer(self, socket, where, options):
        await asyncio.sleep(self.chance.uniform(0, self.spread))
        message = {"type": "next", "round": where[1]}
        if options:
            message |= {"type": "move", "choice": self.chance.choice(options)["choice"]}
            self.last_move_at[where] = time.perf_counter()
            self.moves_sent += 1
        await socket.send(json.dumps(message))

    def milliseconds(self):
        return [1000 * (max(self.results_at[at]) - sent) for at, sent in self.last_move_at.items()]


async def keep_asking(socket, message):
    while True:
        await asyncio.sleep(SECONDS_BETWEEN_PINGS)
        await socket.send(json.dumps(message()))


async def hold_class(rehearsal, teacher, console, handshakes):
    in_lobby = asyncio.Semaphore(0)
    async with (
        asyncio.timeout(GIVE_UP_SECONDS),
        connect(**teacher.handshake(console), max_size=None, max_queue=None) as watching,
        asyncio.TaskGroup() as tasks,
    ):
        syncing = tasks.create_task(keep_asking(watching, lambda: {"type": "sync"}))
        students = [tasks.create_task(rehearsal.play(each, in_lobby)) for each in handshakes]
        for _student in students:
            await in_lobby.acquire()
        await asyncio.to_thread(teacher.control, console, "start")
        await asyncio.wait(students)
        syncing.cancel()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=200)
    parser.add_argument("--spread", type=float, default=3)
    parser.add_argument("--rounds", type=int, default=8)
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder, Server(Path(folder)) as server:
        teacher = server.teacher()
        console, code = teacher.new_room(rounds=options.rounds)

        def join(number):
            with Client(server.url) as student:
                return student.handshake(student.join(code, f"student {number}"))

        time.sleep(SECONDS_FOR_WORKERS_TO_START)
        started_at = time.perf_counter()
        with ThreadPoolExecutor(JOINING_AT_ONCE) as threads:
            handshakes = list(threads.map(join, range(options.students)))
        print(f"{options.students} students joined in {time.perf_counter() - started_at:.1f} s")

        rehearsal = Rehearsal(options.spread)
        asyncio.run(hold_class(rehearsal, teacher, console, handshakes))
        p50, p95, most = np.percentile(rehearsal.milliseconds(), [50, 95, 100])
        print(f"last move to result: p50 {p50:.0f} ms, p95 {p95:.0f} ms, max {most:.0f} ms")
        ended_at = time.perf_counter()
        while "data-pending" in teacher.get(f"{console}debrief/").text:
            time.sleep(0.2)
        print(f"debrief on the page {time.perf_counter() - ended_at:.1f} s after the last result")
        stored = teacher.get(f"{console}moves.csv").text.count(",player,")
        print(f"moves sent {rehearsal.moves_sent}, stored {stored}")
        print(f"web process: {psutil.Process(server.process.pid).memory_info().rss / 1e6:.0f} MB")
        print(server.log(), end="")


if __name__ == "__main__":
    main()

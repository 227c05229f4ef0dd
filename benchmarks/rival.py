"""oTree, in an environment of its own, played and timed as a rehearsal is."""

import asyncio
import html
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path
from random import Random

import aiohttp

from games.core import garbage
from games.rehearsal.measurements import Stopwatch
from tests.support.server import clean_environment, wait_until
from tests.support.services import free_port, is_listening

RELEASE = "otree==6.0.15"
ENVIRONMENT = Path(__file__).parents[1] / ".tools" / RELEASE.replace("==", "-")
GIVE_UP_SECONDS = 600


@contextmanager
def otree_server():
    """Its production server, on SQLite."""
    programs = ENVIRONMENT / "bin"
    if not (programs / "otree").exists():
        subprocess.run([sys.executable, "-m", "venv", ENVIRONMENT], check=True)
        subprocess.run([programs / "pip", "install", "--quiet", RELEASE], check=True)
    port, path = free_port(), f"{programs}{os.pathsep}{os.environ['PATH']}"
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(Path(__file__).with_name("otree_project"), folder, dirs_exist_ok=True)
        (Path(folder) / "_static").mkdir()
        with subprocess.Popen(
            [programs / "otree", "prodserver", f"127.0.0.1:{port}"],
            cwd=folder,
            env=clean_environment(PATH=path, OTREE_PRODUCTION="1"),
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        ) as server:
            try:
                wait_until(lambda: is_listening(port))
                yield f"http://127.0.0.1:{port}"
            finally:
                os.killpg(server.pid, signal.SIGKILL)


def rehearse_otree(script):
    with otree_server() as url, garbage.not_collected():
        return asyncio.run(asyncio.wait_for(_play(url, script), GIVE_UP_SECONDS))


async def _play(url, script):
    stopwatch, rng = Stopwatch(), Random(script.seed)

    async def move(socket, group, number):
        await asyncio.sleep(rng.uniform(0, script.spread))
        stopwatch.move_sent(number, group)
        await socket.send_json({"round": number, "workers": rng.choice([8, 16, 32])})
        assert (await _answer(socket))["round"] == number
        stopwatch.result_heard(number, group)

    async with aiohttp.ClientSession(url, connector=aiohttp.TCPConnector(limit=0)) as client:
        asked = {"session_config_name": "live", "num_participants": script.players}
        session = await (await client.post("/api/sessions", json=asked)).json()
        players = [await _join(client, session) for _player in range(script.players)]
        for number in range(1, script.rounds + 1):
            # As long a pause as our students have for leaving a result.
            await asyncio.sleep(script.spread)
            stopwatch.begin(number)
            await asyncio.gather(*(move(*player, number) for player in players))
    return stopwatch.overall()


async def _join(client, session):
    page = await (await client.get(session["session_wide_url"])).text()
    address = re.search(r'id="otree-live" data-socket-url="([^"]+)"', page)[1]
    socket = await client.ws_connect(html.unescape(address), compress=15)
    await socket.send_json({})
    return socket, (await _answer(socket))["group"]


async def _answer(socket):
    """Pings are answered only while a socket is read, which it is in every round."""
    return (await socket.receive_json())["live_method_payload"]

"""A real `server-sim serve` on loopback, and clients that use it without a browser."""

import json
import os
import shutil
import signal
import sqlite3
import subprocess
import sys
import sysconfig
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path

import httpx
import psutil
from websockets.sync.client import connect

from tests.support import ctrl_c

COMMAND = [str(Path(sysconfig.get_path("scripts")) / "server-sim")]
PASSWORD = "blue-kettle-9"
PATIENCE = 60
# Under Wine, a first start alone can take most of a minute.
_SECONDS_TO_START = 3 * PATIENCE if sys.platform == "win32" else PATIENCE

_TEMPLATE = tempfile.TemporaryDirectory(prefix="server-sim-template-")
# Wine 8 lacks the call that copies a file with its times.
_copy = partial(shutil.copytree, copy_function=shutil.copy)


def clean_environment(**more):
    ours = ("SERVER_SIM_", "DJANGO_", "DATABASE_URL", "REDIS_URL", "PYTHONPATH", "CELERY_")
    return {name: value for name, value in os.environ.items() if not name.startswith(ours)} | more


def wait_until(is_true, seconds=PATIENCE):
    give_up_at = time.monotonic() + seconds
    while not (found := is_true()):
        assert time.monotonic() < give_up_at, "waited in vain"
        time.sleep(0.05)
    return found


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


class Site:
    def teacher(self):
        client = Client(self.url)
        if link := self.facts.pop("setup_url", None):
            client.submit(link, username="teacher", password1=PASSWORD, password2=PASSWORD)
        else:
            client.submit("/sign-in/", username="teacher", password=PASSWORD)
        return client


class Server(Site):
    def __init__(self, folder, *flags, command=COMMAND, **environment):
        self.folder = folder
        self._command = [
            *command,
            "serve",
            "--json",
            "--data-dir",
            str(folder / "data dir"),
            *flags,
        ]
        self._environment = clean_environment(**environment)
        self._port = 0

    def __enter__(self):
        self._begin_from_template()
        return self

    def __exit__(self, *_error):
        self.stop()

    def start(self):
        with (self.folder / "stderr").open("a") as stderr:
            self.process = subprocess.Popen(
                [*self._command, "--port", str(self._port)],
                stdout=subprocess.PIPE,
                stderr=stderr,
                cwd=self.folder,
                env=self._environment,
                **ctrl_c.IN_ITS_OWN_TERMINAL,
            )
        with ThreadPoolExecutor() as threads:
            first_line = threads.submit(self.process.stdout.readline)
            if not wait([first_line], _SECONDS_TO_START).done:
                self.process.kill()
        if not (line := first_line.result()):
            self.stop()
            raise AssertionError(f"The server did not start: {self.log()}")
        self.facts = json.loads(line)
        self.url = self.facts["url"]
        self._port = httpx.URL(self.url).port

    def stop(self, how=signal.SIGINT):
        if self.process.poll() is None:
            ctrl_c.press(self.process, how)
        try:
            return self.process.wait(PATIENCE)
        finally:
            self.process.kill()
            self.process.stdout.close()

    def workers(self):
        return self._children("games.embedded.worker")

    def monitors(self):
        return self._children("games.embedded.monitor")

    def pool_processes(self):
        return self._children("--multiprocessing-fork")

    def log(self):
        return (self.folder / "stderr").read_text(errors="replace")

    def _begin_from_template(self):
        """Migrating and compressing take most of a first start, so it is done once."""
        data, template = self.folder / "data dir", Path(_TEMPLATE.name) / "data"
        is_plain = self._command[0] == COMMAND[0] and self._environment == clean_environment()
        is_plain = is_plain and not data.exists()
        if is_plain and template.exists():
            _copy(template, data)
        self.start()
        if is_plain and not template.exists():
            template.mkdir(mode=0o700)
            _copy(data / "static", template / "static")
            source, copy = (sqlite3.connect(each / "db.sqlite3") for each in (data, template))
            with closing(source), closing(copy):
                source.backup(copy)

    def _children(self, module):
        children = psutil.Process(self.process.pid).children(recursive=True)
        return [child for child in children if is_alive(child) and module in child.cmdline()]


class Client(httpx.Client):
    def __init__(self, url):
        # No certificates are loaded, which makes a whole class of these quick to create.
        super().__init__(
            base_url=url, follow_redirects=True, trust_env=False, verify=False, timeout=PATIENCE
        )

    def as_a_page(self, method, path, **content):
        if "server_sim_csrf" not in self.cookies:
            self.get("/")
        headers = {"X-CSRFToken": self.cookies["server_sim_csrf"]}
        return self.request(method, path, headers=headers, **content).raise_for_status()

    def submit(self, path, **fields):
        return self.as_a_page("POST", path, data=fields)

    def control(self, console, action):
        self.as_a_page("POST", f"/api/v1{console}controls/{action}")

    def new_room(self, **fields):
        """The console's address and the room's code."""
        page = self.submit("/rooms/new/", lesson=1, **fields)
        return page.url.path, page.text.split('class="room-code">')[1].split("<")[0]

    def join(self, code, nickname):
        self.get(f"/join/{code}/")
        return self.submit(f"/join/{code}/", nickname=nickname).url.path

    def run(self, scenario):
        return self.as_a_page("POST", "/api/v1/simulations", json=scenario).json()["page"]

    def handshake(self, page):
        cookies = "; ".join(f"{name}={value}" for name, value in self.cookies.items())
        address = f"ws://{self.base_url.netloc.decode()}{page}socket"
        return {"uri": address, "additional_headers": {"Cookie": cookies}, "proxy": None}

    @contextmanager
    def socket(self, page, **options):
        with connect(**self.handshake(page), max_size=None, max_queue=None, **options) as line:
            yield Socket(line)


class Socket:
    def __init__(self, connection):
        self.connection = connection
        self._unread = []

    def send(self, **message):
        self.connection.send(json.dumps(message))

    def until(self, is_wanted=lambda message: True):
        # Unwanted messages can keep coming, so the limit on each is not enough.
        deadline = time.monotonic() + 5 * PATIENCE
        while not is_wanted(message := self._next()):
            assert time.monotonic() < deadline, f"The last message was {message}"
        return message

    def take_seat(self):
        """From the lobby, once the lesson has been started, as the student's page does."""
        self.until(lambda message: message["type"] == "stale")
        self.send(type="sync")
        return self.until(lambda message: message["type"] == "state")

    def _next(self):
        if not self._unread:
            message = json.loads(self.connection.recv(PATIENCE))
            self._unread = message.get("messages", [message])
        return self._unread.pop(0)

    def answer_to(self, **message):
        self.send(**message)
        return self.until(lambda each: each["type"] in ("accepted", "refused"))

"""The commands in docker-compose.yml, run as plain processes on loopback."""

import os
import re
import secrets
import signal
import subprocess
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import httpx
import yaml

from tests.support import services
from tests.support.needs import COMPOSE, ROOT
from tests.support.server import COMMAND, Site, clean_environment, wait_until

NEEDS = ("postgresql", "redis-server", "docker-compose")


def compose_config(**variables):
    return subprocess.run(
        [COMPOSE, "--env-file", "deploy/example.env", "config"],
        cwd=ROOT,
        env=clean_environment(**variables),
        capture_output=True,
        text=True,
    )


class Container:
    """Only its addresses and its data folder differ from what the file says."""

    def __init__(self, service, folder, addresses, port=None):
        def moved(text):
            text = text.replace("$$", "$")
            for there, here in {**addresses, "0.0.0.0": "127.0.0.1"}.items():
                text = text.replace(there, here)
            return re.sub(r"\b8000\b", str(port), text) if port else text

        folder.mkdir()
        self.folder, self.port, self.url = folder, port, f"http://127.0.0.1:{port}"
        self.command = [moved(word) for word in service["command"]]
        self._health = [moved(word) for word in service.get("healthcheck", {}).get("test", [])]
        self.environment = clean_environment(
            **{name: moved(value) for name, value in service["environment"].items()},
            SERVER_SIM_DATA_DIR=str(folder),
            PATH=f"{Path(COMMAND[0]).parent}{os.pathsep}{os.environ['PATH']}",
        )

    def run(self, *command):
        """As `docker compose run` does."""
        return subprocess.run(
            command or self.command, env=self.environment, capture_output=True, text=True
        )

    def start(self):
        with (self.folder / "log").open("a") as log:
            self.process = subprocess.Popen(
                self.command, env=self.environment, stdout=log, stderr=log, start_new_session=True
            )

    def kill(self):
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()

    def is_healthy(self):
        assert self.process.poll() is None, self.log()
        if self.port and not services.is_listening(self.port):
            return False
        kind, *test = self._health
        return self.run(*(["sh", "-c"] if kind == "CMD-SHELL" else []), *test).returncode == 0

    def log(self):
        return (self.folder / "log").read_text()


class Production(Site):
    """With several `webs`, each has a port of its own, so a test can pick the process."""

    def __init__(self, folder, *, webs=1, public_url=None, fsync=False, **variables):
        self._folder, self._ports = folder, [services.free_port() for _web in range(webs)]
        self.url = public_url or f"http://127.0.0.1:{self._ports[0]}"
        config = compose_config(
            SERVER_SIM_PUBLIC_URL=self.url,
            SERVER_SIM_SECRET_KEY=secrets.token_urlsafe(50),
            POSTGRES_PASSWORD="password",
            **variables,
        )
        assert config.returncode == 0, config.stderr
        self.services = yaml.safe_load(config.stdout)["services"]
        self.postgresql = services.PostgreSQL(fsync=fsync)
        self.redis = services.Redis(self.services["redis"]["command"][1:])

    def __enter__(self):
        with ExitStack() as stack:
            stack.enter_context(self.postgresql)
            stack.enter_context(self.redis)
            self.prepare = self._container("prepare")
            prepared = self.prepare.run()
            assert prepared.returncode == 0, prepared.stderr
            self.facts = {"setup_url": re.search(r"http\S+", prepared.stdout)[0]}
            self.webs = [self._container("web", port) for port in self._ports]
            self.short, self.long = map(self._container, ("short-worker", "long-worker"))
            for container in self.containers():
                container.start()
                stack.callback(container.kill)
            for container in self.containers():
                wait_until(container.is_healthy)
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_error):
        self._stack.close()

    def containers(self):
        return [*self.webs, self.short, self.long]

    @contextmanager
    def long_workers(self, count):
        """The usual one, and as many more as make that count."""
        more = [self._container("long-worker", suffix=number) for number in range(1, count)]
        with ExitStack() as stack:
            for container in more:
                container.start()
                stack.callback(container.kill)
                wait_until(container.is_healthy)
            yield [self.long, *more]

    def mend(self):
        """Starts whatever a test has stopped."""
        self.postgresql.start()
        self.redis.start()
        for container in self.containers():
            if container.process.poll() is not None:
                container.start()
                wait_until(container.is_healthy)
        for web in self.webs:
            wait_until(lambda web=web: all(self.status(web).values()))

    def status(self, web):
        return httpx.get(f"{web.url}/status.json", trust_env=False, timeout=60).json()

    def _container(self, name, port=None, suffix=""):
        addresses = {
            "postgres:5432": f"127.0.0.1:{self.postgresql.port}",
            "redis:6379": f"127.0.0.1:{self.redis.port}",
            "web:8000": f"127.0.0.1:{self._ports[0]}",
        }
        return Container(
            self.services[name], self._folder / f"{name}{port or suffix}", addresses, port
        )

import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import services
from tests.support.server import Server, clean_environment
from tests.support.smoke import use_every_part

pytestmark = pytest.mark.skipif(
    not (services.INITDB and services.REDIS), reason="needs PostgreSQL and Redis to be installed"
)


@pytest.fixture(scope="module")
def database_url():
    with services.postgresql() as url:
        yield url


def test_the_same_command_runs_on_postgresql_and_redis(tmp_path, database_url):
    with (
        services.redis() as redis_url,
        Server(tmp_path, DATABASE_URL=database_url, REDIS_URL=redis_url) as server,
    ):
        assert "Otter,player" in use_every_part(server)
    assert not list(Path(server.facts["data_dir"]).glob("*.sqlite3"))
    assert server.log() == ""


def test_the_services_pass_their_tests_on_postgresql(database_url):
    no_database = ["games/cli", "games/embedded", "games/history/test_formats.py"]
    flags = ["-q", "--tb=short", "-p", "no:cacheprovider", *(f"--ignore={p}" for p in no_database)]
    ended = subprocess.run(
        [sys.executable, "-m", "pytest", *flags, "games", "frontend"],
        cwd=Path(__file__).parents[1],
        env=clean_environment(DATABASE_URL=database_url),
        capture_output=True,
        text=True,
    )
    assert ended.returncode == 0, ended.stdout

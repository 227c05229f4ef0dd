"""The project's pytest plugin: what it says of skipped tests, and what it runs on PostgreSQL."""

import re
import subprocess
import sys

import pytest

from tests.support.needs import ROOT
from tests.support.server import clean_environment

TESTS = """
from tests.support import needs

needs.IS_AT_HAND |= {"jq": None, "chromium": None, "public data": False, "curl": True}

@needs.needs("curl", "jq")
def test_a_script(): ...

def test_a_page():
    needs.require("chromium")

@needs.needs("public data")
def test_a_real_log(): ...
"""


@pytest.fixture
def run_tests(tmp_path):
    (tmp_path / "test_some.py").write_text(TESTS)

    def run_tests(in_ci):
        environment = clean_environment(PYTHONPATH=str(ROOT), PYTEST_DISABLE_PLUGIN_AUTOLOAD="1")
        command = [sys.executable, "-m", "pytest", "-q", "-p", "tests.support.plugin"]
        return subprocess.run(
            command, cwd=tmp_path, env=environment | {"CI": in_ci}, capture_output=True, text=True
        )

    return run_tests


def test_one_line_says_what_was_skipped_and_what_to_install(run_tests):
    ended = run_tests(in_ci="")
    assert ended.returncode == 0
    assert ended.stdout.splitlines()[-2] == (
        "Tests skipped: 1 for lack of chromium (test_some.py); 1 for lack of jq (test_some.py); "
        "1 for lack of public data (test_some.py). To run them on Debian: sudo apt install "
        "chromium jq. The public data is optional: see CONTRIBUTING.md."
    )


def test_in_ci_only_the_public_data_may_be_missing(run_tests):
    ended = run_tests(in_ci="true")
    assert (ended.returncode, "1 failed, 1 skipped, 1 error" in ended.stdout) == (1, True)


def test_postgresql_gets_every_test_that_uses_the_database(tmp_path):
    (tmp_path / "test_some.py").write_text(
        "import pytest\n"
        "def test_by_fixture(admin_user): ...\n"
        "@pytest.mark.django_db\n"
        "def test_by_mark(): ...\n"
        "def test_with_none(): ...\n"
    )
    flags = ["-c", ROOT / "pyproject.toml", "--postgresql", "--collect-only", "-q", tmp_path]
    listed = subprocess.check_output(
        [sys.executable, "-m", "pytest", *flags], cwd=ROOT, env=clean_environment(), text=True
    )
    assert set(re.findall(r"::(\w+)", listed)) == {"test_by_fixture", "test_by_mark"}

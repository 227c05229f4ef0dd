"""Every locked library has a wheel for each kind of laptop, so installing compiles nothing."""

import os
import re
import subprocess
import sys

import pytest

from tests.support.needs import ROOT, UV, needs

pytestmark = needs("uv")


def would_install(platform, tmp_path, *flags):
    ended = subprocess.run(
        [
            *(UV, "sync", "--frozen", "--dry-run", "--no-build", "--no-install-project", *flags),
            *("--python", sys.executable, "--python-platform", platform),
        ],
        cwd=ROOT,
        env=os.environ | {"UV_PROJECT_ENVIRONMENT": str(tmp_path / "venv")},
        capture_output=True,
        text=True,
    )
    assert ended.returncode == 0, ended.stderr
    return set(re.findall(r"^ \+ ([\w-]+)==", ended.stderr, re.MULTILINE))


@pytest.mark.parametrize(
    ("platform", "has_jax"),
    [
        ("x86_64-pc-windows-msvc", True),
        ("aarch64-apple-darwin", True),
        ("x86_64-apple-darwin", False),
    ],
)
def test_a_laptop_gets_wheels_and_nothing_that_it_does_not_use(tmp_path, platform, has_jax):
    plain = would_install(platform, tmp_path)
    assert ("django" in plain, plain & {"psycopg", "pytest", "lightgbm"}) == (True, set())
    with_labs = would_install(platform, tmp_path, "--extra", "labs")
    assert ("lightgbm" in with_labs, "jax" in with_labs) == (True, has_jax)


def test_a_linux_server_gets_the_driver_for_postgresql_with_no_extra(tmp_path):
    assert {"psycopg-binary", "psycopg-pool"} <= would_install("linux", tmp_path)

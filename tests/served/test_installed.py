"""The product runs outside the checkout, from a wheel and from a git URL."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.server import Server, clean_environment
from tests.support.smoke import use_every_part

ROOT = Path(__file__).parents[2]
UV = shutil.which(ROOT / ".tools/bin/uv") or shutil.which("uv")

pytestmark = [
    pytest.mark.installed,
    pytest.mark.skipif(not UV, reason="needs uv, which `make test` installs"),
    pytest.mark.skipif(not shutil.which("git"), reason="needs git"),
]


def call(*command, cwd):
    subprocess.run(command, cwd=cwd, env=clean_environment(), check=True)


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """A repository of the files as they are now, committed or not."""
    folder = tmp_path_factory.mktemp("repository")
    for name in ("server_sim", "games", "frontend"):
        shutil.copytree(ROOT / name, folder / name)
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    settings = ["user.name=test", "user.email=test@example.org", "commit.gpgsign=false"]
    git = ["git", *(part for each in settings for part in ("-c", each))]
    for arguments in (["init", "-q"], ["add", "."], ["commit", "-qm", "A copy"]):
        call(*git, *arguments, cwd=folder)
    return folder


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_serves_a_game_and_a_run(tmp_path, repository, source):
    requirement = f"git+{repository.as_uri()}"
    if source == "wheel":
        call(UV, "build", "-q", "--out-dir", tmp_path / "dist", cwd=repository)
        [requirement] = (tmp_path / "dist").glob("*.whl")
    call(UV, "venv", "-q", "--python", sys.executable, "venv", cwd=tmp_path)
    call(UV, "pip", "install", "-q", "--python", "venv", requirement, cwd=tmp_path)
    # A folder of the user's own must not be taken for our package.
    (tmp_path / "games").mkdir()
    (tmp_path / "games/__init__.py").write_text("raise SystemExit('not ours')")
    with Server(tmp_path, command=[tmp_path / "venv/bin/server-sim"]) as server:
        assert "Otter,player" in use_every_part(server)
    assert server.log() == ""

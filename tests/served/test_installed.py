"""The product runs outside the checkout, from a wheel and from a git URL."""

import shutil
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import pytest

from tests.support.manual import write_plugin
from tests.support.needs import UV, needs
from tests.support.server import Client, Server, clean_environment
from tests.support.smoke import use_every_part

ROOT = Path(__file__).parents[2]

pytestmark = [
    pytest.mark.installed,
    needs("uv", "git"),
    pytest.mark.slow,
]


def call(*command, cwd):
    subprocess.run(command, cwd=cwd, env=clean_environment(), check=True)


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """A repository of the files as they are now, committed or not."""
    folder = tmp_path_factory.mktemp("repository")
    for name in ("server_sim", "games", "frontend", "docs"):
        shutil.copytree(ROOT / name, folder / name)
    for name in ("pyproject.toml", "README.md", "LICENSE", "NOTICE.md", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    settings = ["user.name=test", "user.email=test@example.org", "commit.gpgsign=false"]
    git = ["git", *(part for each in settings for part in ("-c", each))]
    for arguments in (["init", "-q"], ["add", "."], ["commit", "-qm", "A copy"]):
        call(*git, *arguments, cwd=folder)
    return folder


@pytest.fixture(scope="module")
def wheel(repository):
    call(UV, "build", "-q", "--out-dir", repository / "dist", cwd=repository)
    [file] = (repository / "dist").glob("*.whl")
    return file


def test_the_wheel_has_the_licences(wheel):
    names = [name.partition("/licenses/")[2] for name in ZipFile(wheel).namelist()]
    assert {"LICENSE", "NOTICE.md", "frontend/static/vendor/plotly/LICENSE"} <= {*names}


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_serves_a_game_with_and_without_the_labs(
    tmp_path, repository, wheel, source
):
    address = wheel.as_uri() if source == "wheel" else f"git+{repository.as_uri()}"
    call(UV, "venv", "-q", "--python", sys.executable, "venv", cwd=tmp_path)
    # A folder of the user's own must not be taken for our package.
    (tmp_path / "games").mkdir()
    (tmp_path / "games/__init__.py").write_text("raise SystemExit('not ours')")
    command = [tmp_path / "venv/bin/server-sim", "--plugin", write_plugin(tmp_path)]
    for extra in ("", "[labs]"):
        call(
            UV, "pip", "install", "-q", "-p", "venv", f"server-sim{extra} @ {address}", cwd=tmp_path
        )
        with Server(tmp_path, command=command) as server:
            assert "Otter,player" in use_every_part(server, policy="equal_slices")
            with Client(server.url) as visitor:
                assert "Your first class" in visitor.get("/help/tutorials/first-class").text
                for lab in ("acela", "scoring"):
                    assert ("from the extra “labs”" in visitor.get(f"/labs/{lab}/").text) == (
                        not extra
                    )
        assert server.log() == ""
    uses_the_extra = "import gymnasium, jax, lightgbm, optax, optuna"
    call("venv/bin/python", "-c", uses_the_extra, cwd=tmp_path)

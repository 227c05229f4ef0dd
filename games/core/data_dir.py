"""The folder that holds one installation's database and secret."""

import os
import secrets
from pathlib import Path

import platformdirs
from filelock import FileLock

VARIABLE = "SERVER_SIM_DATA_DIR"


def data_dir() -> Path:
    chosen = os.environ.get(VARIABLE) or platformdirs.user_data_dir("server-sim", appauthor=False)
    folder = Path(chosen).expanduser().resolve()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def stored_secret(folder: Path) -> str:
    with FileLock(folder / "secret-key.lock"):
        return secret_in(folder / "secret-key")


def secret_in(file: Path) -> str:
    """It is made the first time, and only its owner can read it."""
    if not (file.exists() and file.read_text().strip()):
        file.touch(mode=0o600)
        file.write_text(secrets.token_urlsafe(50))
    return file.read_text().strip()

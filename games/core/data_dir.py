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
    path = folder / "secret-key"
    with FileLock(folder / "secret-key.lock"):
        if not (path.exists() and path.read_text().strip()):
            path.touch(mode=0o600)
            path.write_text(secrets.token_urlsafe(50))
        return path.read_text().strip()

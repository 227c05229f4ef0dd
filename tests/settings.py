"""The product's settings, kept away from the data of whoever runs the tests."""

import atexit
import os
import shutil
import tempfile

os.environ["SERVER_SIM_DATA_DIR"] = tempfile.mkdtemp(prefix="server-sim-tests-")
atexit.register(shutil.rmtree, os.environ["SERVER_SIM_DATA_DIR"], ignore_errors=True)

from games.settings import *  # noqa: F403
from games.settings import DATA_DIR, DATABASES, STATIC_ROOT, STORAGES

if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    # A file, since a database in memory locks differently.
    DATABASES["default"]["TEST"] = {"NAME": DATA_DIR / "test.sqlite3"}

STATIC_ROOT.mkdir()
STORAGES["staticfiles"] = {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]

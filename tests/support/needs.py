"""What some tests need beyond Python. A test that lacks it is skipped, and the summary says so."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
# Public logs, games and job graphs. They have licences of their own, so no clone has them.
PUBLIC_DATA = ROOT.parent / "shared/data"


def _first_found(*programs):
    return next(filter(None, (shutil.which(each) for each in programs if each)), None)


def _may_mount():
    """Root in a container may not, and may not read other users' memory either."""
    if sys.platform != "linux" or os.geteuid() or not shutil.which("unshare"):
        return False
    return not subprocess.run(["unshare", "--mount", "true"], capture_output=True).returncode


CHROMIUM = _first_found(
    os.environ.get("CHROMIUM"),
    "chromium-headless-shell",  # The same engine for half the processor time.
    "chromium",
    "chromium-browser",
    "google-chrome",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
)
COMPOSE = _first_found("docker-compose", ROOT / ".tools/compose/bin/docker-compose")
FIREFOX = _first_found("firefox-esr", "firefox")
GECKODRIVER = _first_found("geckodriver", ROOT / ".tools/gecko/bin/geckodriver")
INITDB = _first_found("initdb", *sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))[::-1])
NGINX = _first_found("nginx", "/usr/sbin/nginx")
REDIS = _first_found("redis-server")
UV = _first_found(ROOT / ".tools/bin/uv", "uv")
WEBKIT_DRIVER = _first_found("WebKitWebDriver")

# What can be installed goes by the name of its Debian package.
IS_AT_HAND = {
    "caddy": shutil.which("caddy"),
    "chromium": CHROMIUM,
    "curl": shutil.which("curl"),
    "docker-compose": COMPOSE,
    "firefox-esr": FIREFOX,
    "gcc": shutil.which("gcc"),
    "geckodriver": GECKODRIVER,
    "gettext": shutil.which("xgettext"),
    "git": shutil.which("git"),
    "jq": shutil.which("jq"),
    "libreoffice-calc": shutil.which("soffice"),
    "lrslib": shutil.which("lrsnash"),
    "nginx": NGINX,
    "openssl": shutil.which("openssl"),
    "postgresql": INITDB,
    "r-base-core": shutil.which("Rscript"),
    "redis-server": REDIS,
    "shellcheck": shutil.which("shellcheck"),
    "systemd": shutil.which("systemd-analyze"),
    "uv": UV,
    "webkit2gtk-driver": WEBKIT_DRIVER,
    "xvfb": shutil.which("Xvfb"),
    "Linux": sys.platform == "linux",
    "root": sys.platform == "linux" and os.geteuid() == 0,
    "root outside a container": _may_mount(),
    "public data": PUBLIC_DATA.exists(),
}


def needs(*names):
    """A mark that skips the test unless all of these are at hand."""
    missing = [name for name in names if not IS_AT_HAND[name]]
    return pytest.mark.skipif(bool(missing), reason=f"needs {', '.join(missing)}")


def require(*names):
    """The same for a fixture."""
    if (mark := needs(*names)).args[0]:
        pytest.skip(mark.kwargs["reason"])


def missing_in(reason):
    """The names in the reason that a test was skipped for."""
    return reason.rpartition("needs ")[2].split(", ")

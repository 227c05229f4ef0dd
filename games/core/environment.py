"""The settings that come from the environment, each checked as it is read."""

import os
import re
from collections.abc import Collection
from importlib.util import find_spec
from ipaddress import ip_network

from server_sim.errors import InputError
from server_sim.i18n import Phrase
from server_sim.i18n import phrase as _


def is_web_address(url: str) -> bool:
    host = r"([\w.-]+|\[[0-9a-fA-F:]+\])(:\d{1,5})?"
    return bool(re.fullmatch(rf"https?://{host}(/\w[\w.~-]*)*/?", url, re.ASCII))


def text(name: str) -> str:
    return os.environ.get(name, "").strip()


def listed(name: str) -> list[str]:
    return text(name).replace(",", " ").split()


def web_address(name: str) -> str:
    if (url := text(name)) and not is_web_address(url):
        raise _wrong(name, _("write it as http://NAME:PORT, https://NAME or https://NAME/PATH"))
    return url.rstrip("/")


def service(name: str, schemes: Collection[str]) -> str:
    if (url := text(name)) and url.partition("://")[0] not in schemes:
        starts = ", ".join(f"{scheme}://" for scheme in schemes)
        raise _wrong(name, _("must start with one of %(starts)s", starts=starts))
    return url


def require_postgresql_driver() -> None:
    """Only on Linux does it come with the plain install."""
    if not (find_spec("psycopg") and find_spec("psycopg_pool")):
        cause = _(
            "needs PostgreSQL’s driver. If you use uv, run “%(uv)s”. If you use pip, run “%(pip)s”",
            uv="uv sync --inexact --extra postgresql",
            pip='pip install "psycopg[binary,pool]"',
        )
        raise _wrong("DATABASE_URL", cause)


def one_of(name: str, default: str, *others: str) -> str:
    if (chosen := text(name).lower() or default) not in (default, *others):
        raise _wrong(name, _("must be one of %(kinds)s", kinds=", ".join((default, *others))))
    return chosen


def count(name: str, default: int) -> int:
    if not re.fullmatch(r"[1-9]\d{0,3}", given := text(name) or str(default), re.ASCII):
        raise _wrong(name, _("must be a whole number from 1 to 9999"))
    return int(given)


def networks(name: str, default: list[str]) -> list[str]:
    try:
        return [str(ip_network(each)) for each in listed(name)] or default
    except ValueError:
        raise _wrong(name, _("must list addresses or networks, such as 10.0.0.0/8")) from None


def _wrong(name: str, cause: Phrase) -> InputError:
    return InputError.because(cause, name)

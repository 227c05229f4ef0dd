"""Times as a course's own clocks show them."""

from datetime import UTC, datetime, timedelta
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from server_sim.errors import InputError
from server_sim.i18n import phrase as _
from server_sim.schema import nearest

YEARS = range(2000, 2200)


@cache
def zone_names() -> list[str]:
    return sorted(available_timezones() - {"localtime", "Factory"})


def known_zone(name: str) -> str:
    if name in zone_names():
        return name
    if guess := nearest(name, zone_names()):
        raise InputError.because(_("is not a time zone; did you mean “%(name)s”?", name=guess))
    raise InputError.because(_("is not a time zone, such as Europe/Copenhagen"))


def in_utc(moment: datetime | None, zone: ZoneInfo, field: str) -> datetime | None:
    """One with no offset is read on the clocks of `zone`."""
    if moment is None:
        return None
    if moment.year not in YEARS:
        raise InputError.because(_("must be in this century or the next"), field)
    if moment.tzinfo:
        return moment.astimezone(UTC)
    first, second = (moment.replace(tzinfo=zone, fold=fold).astimezone(UTC) for fold in (0, 1))
    if first > second:
        cause = _("the clocks skip this time when summer time begins; pick another")
        raise InputError.because(cause, field)
    if first < second:
        cause = _("the clocks show this time twice when summer time ends; pick another")
        raise InputError.because(cause, field)
    return first


def days_later(moment: datetime | None, days: int, zone: ZoneInfo) -> datetime | None:
    """At the same time on the clock, also across a change to summer time."""
    return moment and (moment.astimezone(zone) + timedelta(days=days)).astimezone(UTC)

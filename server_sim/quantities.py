"""Numbers with their nouns, in the singular where that is right."""

from server_sim.i18n import Phrase, numeral
from server_sim.i18n import phrase as _


def points(value: float, digits: int = 1) -> Phrase:
    count = numeral(value, digits)
    return _("1 point") if count == "1" else _("%(count)s points", count=count)


def cores(value: float, digits: int = 1) -> Phrase:
    count = numeral(value, digits)
    return _("1 core") if count == "1" else _("%(count)s cores", count=count)


def workers(value: float, digits: int = 0) -> Phrase:
    count = numeral(value, digits)
    return _("1 worker") if count == "1" else _("%(count)s workers", count=count)


def rounds(count: int) -> Phrase:
    return _("1 round") if count == 1 else _("%(count)s rounds", count=numeral(count))


def jobs(count: int) -> Phrase:
    return _("1 job") if count == 1 else _("%(count)s jobs", count=numeral(count))


def seconds(value: float) -> Phrase:
    count = numeral(value, 1)
    return _("1 second") if count == "1" else _("%(count)s seconds", count=count)


def times(count: int) -> Phrase:
    return _("once") if count == 1 else _("%(count)s times", count=numeral(count))


def ticks(value: float) -> Phrase:
    count = numeral(value, 0)
    return _("1 tick") if count == "1" else _("%(count)s ticks", count=count)


def duration(minutes: float) -> Phrase:
    if minutes < 1.5:
        return seconds(max(1, round(60 * minutes)))
    if minutes < 120:
        return _("%(count)s minutes", count=numeral(minutes, 0))
    if minutes < 72 * 60:
        return _("%(count)s hours", count=numeral(minutes / 60, int(minutes < 600)))
    return _("%(count)s days", count=numeral(minutes / 1440, int(minutes < 14400)))

"""A machine as one viewer may see it: a real one with or without names, or the demo."""

from abc import ABC, abstractmethod
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, timezone
from typing import NamedTuple
from uuid import UUID

from django.db.models import Q
from django.utils.translation import gettext

from games.accounts.models import Visitor
from games.machines.models import Machine
from games.machines.receiving import FURTHER_USERS
from server_sim.machines import demo
from server_sim.machines.episodes import Episode
from server_sim.machines.history import History
from server_sim.machines.sample import HIDDEN_USERS, Sample
from server_sim.traces.advice.request import OwnRule

DEMO = "demo"
# A machine is silent when it has missed this many samples, and for at least this long.
SILENT_AFTER_SAMPLES, SILENT_AFTER_SECONDS = 3, 15


class Change(NamedTuple):
    day: date
    rule: OwnRule


class Source(ABC):
    """Times are seconds since 1970. Samples and episodes have the true names; see `names`."""

    # The row, if the viewer may change it.
    own: Machine | None = None
    machine_id = 0
    zone: timezone = UTC
    name: str
    sampled_until: float
    interval: float = 0

    def __init__(self) -> None:
        self.now = datetime.now(UTC).timestamp()

    @property
    @abstractmethod
    def names(self) -> dict[str, str]:
        """What this viewer calls each user, in the order of their numbers."""

    @abstractmethod
    def latest(self) -> Sample | None: ...

    @abstractmethod
    def history(self, start: float, end: float) -> tuple[History, int]:
        """It may reach past the span. With it comes the longest step that it is thinned to."""

    @abstractmethod
    def episodes(self, start: float, end: float, most: int) -> tuple[list[Episode], int]:
        """The latest first, and how many there are in all."""

    @abstractmethod
    def changes(self) -> list[Change]: ...

    @property
    def is_silent(self) -> bool:
        patience = max(SILENT_AFTER_SAMPLES * self.interval, SILENT_AFTER_SECONDS)
        return self.now - self.sampled_until > patience

    @property
    def today(self) -> date:
        return datetime.fromtimestamp(self.now, self.zone).date()

    def start_of(self, day: date) -> float:
        return datetime.combine(day, time(), self.zone).timestamp()


class Stored(Source):
    def __init__(self, machine: Machine, *, is_own: bool) -> None:
        super().__init__()
        self._machine, self.own = machine, machine if is_own else None
        self.machine_id, self.name = machine.pk, machine.name
        self.sampled_until, self.interval = machine.sampled_until, machine.interval
        self.zone = timezone(timedelta(seconds=machine.utc_offset))

    @property
    def names(self) -> dict[str, str]:
        shows_names, unnamed = self.own or self._machine.shows_names, gettext("User %(number)s")
        groups = {name: gettext(name) for name in (HIDDEN_USERS, FURTHER_USERS)}
        return {
            name: groups.get(name) or (name if shows_names else unnamed % {"number": number})
            for number, name in enumerate(self._machine.users["names"], start=1)
        }

    def latest(self) -> Sample | None:
        return self._machine.latest

    def history(self, start: float, end: float) -> tuple[History, int]:
        found = self._machine.history(start, end)
        # A sample that has just come may have a new user.
        self._machine.refresh_from_db(fields=["users"])
        return found

    def episodes(self, start: float, end: float, most: int) -> tuple[list[Episode], int]:
        rows = self._machine.episodes.filter(is_listed=True, end__gt=start, start__lt=end)
        latest = rows.order_by("-end").values_list("content", flat=True)[:most]
        return [Episode.model_validate_json(each) for each in latest], rows.count()

    def changes(self) -> list[Change]:
        return [
            Change(each.day, OwnRule(name=each.rule, value=each.value))
            for each in self._machine.changes.all()
        ]


class Demo(Source):
    def __init__(self) -> None:
        super().__init__()
        self.name, self.sampled_until = gettext("Demo machine"), self.now

    @property
    def _demo(self) -> demo.Demo:
        return demo.demo_on(int(self.now // demo.DAY))

    @property
    def names(self) -> dict[str, str]:
        return {name: name for name in demo.NAMES}

    def latest(self) -> Sample:
        return self._demo.sample_at(self.now)

    def history(self, start: float, end: float) -> tuple[History, int]:
        return self._demo.history.between(start, min(end, self.now)), 0

    def episodes(self, start: float, end: float, most: int) -> tuple[list[Episode], int]:
        found = [
            each.model_copy(update={"end": min(each.end, self.now)})
            for each in self._demo.episodes
            if each.end > start and each.start < min(end, self.now - 60)
        ]
        return sorted(found, key=lambda each: -each.end)[:most], len(found)

    def changes(self) -> list[Change]:
        day = datetime.fromtimestamp(self._demo.rule_from, UTC).date()
        return [Change(day, OwnRule(name=demo.RULE))]


def find(visitor: Visitor, key: str) -> Source | None:
    """The key is a machine's id, the token of its shared link, or the word for the demo."""
    if key == DEMO:
        return Demo()
    with suppress(ValueError):
        own = Machine.open_to(visitor).filter(uid=UUID(key)).first()
        return Stored(own, is_own=True) if own else None
    shared = Machine.objects.filter(~Q(share_token=""), share_token=key).first()
    return Stored(shared, is_own=False) if shared else None

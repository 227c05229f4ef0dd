"""A live part is its seed, its clock and its log of actions."""

from functools import lru_cache

from django.db import models
from django.utils import timezone

from games.classroom.models.groups import Move
from games.classroom.models.rooms import Part, Player
from server_sim.live.actions import ActionKind, LiveAction, LogEntry, user_name

WHOLE_CLASS = 0


class Clock(models.Model):
    """Its row is locked to add an action, so no action is ever added to a tick that has passed."""

    part = models.OneToOneField(Part, models.CASCADE, related_name="clock")
    tick = models.PositiveIntegerField(default=0)
    due_at = models.DateTimeField(default=timezone.now)
    # The web process that ticks it. Another may take over once a tick is long overdue.
    holder = models.CharField(max_length=32, blank=True)
    action_count = models.PositiveIntegerField(default=0, db_column="deed_count")

    def __str__(self) -> str:
        return str(self.tick)


class LoggedAction(models.Model):
    """`server` is the number of the group whose server it is, or `WHOLE_CLASS`."""

    part = models.ForeignKey(Part, models.CASCADE, "actions", db_index=False)
    place = models.PositiveIntegerField()
    server = models.PositiveIntegerField()
    tick = models.PositiveIntegerField()
    user = models.CharField(max_length=8)
    player = models.ForeignKey(Player, models.SET_NULL, "actions", null=True)
    source = models.CharField(max_length=10, choices=Move.Source)
    kind = models.CharField(max_length=12)
    number = models.IntegerField(default=0)
    workers = models.IntegerField(default=0)
    nice = models.IntegerField(default=0)
    target = models.CharField(max_length=80, blank=True)

    class Meta:
        db_table = "classroom_deed"
        ordering = ["part_id", "place"]
        constraints = [models.UniqueConstraint(fields=["part", "place"], name="deed_in_order")]

    def __str__(self) -> str:
        return f"{self.user}: {self.kind}"

    @property
    def entry(self) -> LogEntry:
        action = _action(self.kind, self.number, self.workers, self.nice, self.target)
        return LogEntry(self.tick, self.user, action)


@lru_cache(maxsize=4096)
def _action(kind: str, number: int, workers: int, nice: int, target: str) -> LiveAction:
    """The groups of a class do the same things, and checking each anew would slow a debrief."""
    return LiveAction(
        kind=ActionKind(kind), number=number, workers=workers, nice=nice, target=target
    )


def server_of(part: Part, group: int) -> int:
    return WHOLE_CLASS if part.setup.live and part.setup.live.whole_class else group


def user_of(part: Part, group: int, seat: str) -> str:
    return user_name(seat, group if server_of(part, group) == WHOLE_CLASS else None)

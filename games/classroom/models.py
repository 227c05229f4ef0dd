import re
from datetime import datetime, timedelta
from functools import cached_property
from typing import Literal

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.validators import RegexValidator
from django.db import models
from django.db.models.signals import post_delete
from django.dispatch import receiver
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from pydantic import BaseModel

from games.catalog.models import Lesson
from games.classroom.game import Game, Setup, parsed
from games.experiments.models import Run
from games.history.kept import Kept
from games.stored import as_field_errors
from server_sim.engine.limits import Penalty
from server_sim.play.bots import Lineup
from server_sim.play.choices import ANSWER, SEATS, Action, Choice, Plan, SeatName
from server_sim.play.scoring import Outcome
from server_sim.results import Chart

SEAT_CHOICES = {seat: seat for seat in SEATS}
NO_ROUND = -1
MISSED_WHEN_AWAY = 2
OFFLINE_AFTER = timedelta(seconds=12)


class Penalties(BaseModel):
    version: Literal[1] = 1
    penalties: tuple[Penalty, ...]


class Occupants(BaseModel):
    """The ids of the players in their seats when a round was scored."""

    version: Literal[1] = 1
    players: dict[SeatName, int]


class Plans(BaseModel):
    """The replies that each B has set in advance."""

    version: Literal[1] = 1
    seats: dict[SeatName, Plan] = {}


ROUND_SCHEMAS: dict[str, type[BaseModel]] = {
    "penalties": Penalties,
    "occupants": Occupants,
    "plans": Plans,
    "outcome": Outcome,
    "chart": Chart,
}


def usual_bots() -> dict[str, object]:
    """An early migration names it."""
    return Lineup().to_json()


class Room(Kept):
    """One class, playing one lesson after another."""

    class Status(models.TextChoices):
        LOBBY = "lobby", _("Waiting to start")
        PLAYING = "playing", _("Playing")
        PAUSED = "paused", _("Paused")
        BETWEEN = "between", _("Between lessons")
        ENDED = "ended", _("Ended")

    IN_PLAY = (Status.PLAYING, Status.PAUSED)

    code = models.CharField(
        _("code"),
        max_length=8,
        unique=True,
        null=True,
        blank=True,
        validators=[
            RegexValidator(r"^[A-Z0-9]{4,8}\Z", _("Use 4 to 8 capital letters or digits."))
        ],
    )
    lesson = models.ForeignKey(
        Lesson, models.SET_NULL, null=True, blank=True, verbose_name=_("lesson")
    )
    seed = models.PositiveBigIntegerField(_("seed"))
    move_seconds = models.PositiveIntegerField(
        _("seconds per move"), null=True, blank=True, help_text=_("Empty: no timer.")
    )
    status = models.CharField(_("status"), max_length=10, choices=Status, default=Status.LOBBY)
    paused_at = models.DateTimeField(_("paused at"), null=True, blank=True)
    part_number = models.PositiveIntegerField(default=1, editable=False)
    # Whether `move_seconds` is the teacher's, or each lesson sets its own.
    has_own_timer = models.BooleanField(default=True, editable=False)
    is_lockstep = models.BooleanField(_("groups wait for each other"), default=False)
    has_chat = models.BooleanField(_("group chat"), default=False)
    asks_student_id = models.BooleanField(_("ask for a student id"), default=False)
    is_locked = models.BooleanField(_("closed to newcomers"), default=False)
    controlled_at = models.DateTimeField(default=timezone.now, editable=False)

    class Meta:
        ordering = ["-created_at"]
        verbose_name = _("room")
        verbose_name_plural = _("rooms")

    def current_part(self) -> "Part":
        return self.parts.get(number=self.part_number)

    @property
    def is_complete(self) -> bool:
        return self.status == Room.Status.ENDED

    @property
    def is_solo(self) -> bool:
        return self.code is None

    def clock(self) -> datetime:
        """The time that deadlines are measured against. It stands still during a pause."""
        return self.paused_at or timezone.now()


class Part(models.Model):
    """One lesson of a room, or several as treatments."""

    room = models.ForeignKey(Room, models.CASCADE, "parts", verbose_name=_("room"))
    number = models.PositiveIntegerField(_("number"))
    contents = models.JSONField(_("lessons"))
    started_at = models.DateTimeField(_("started"), null=True, blank=True)
    ended_at = models.DateTimeField(_("ended"), null=True, blank=True)
    # In lockstep, no group opens a later round than this.
    open_round = models.PositiveIntegerField(default=0, editable=False)
    debrief = models.OneToOneField(
        Run, models.SET_NULL, related_name="+", null=True, editable=False
    )

    class Meta:
        ordering = ["room_id", "number"]
        verbose_name = _("part")
        verbose_name_plural = _("parts")
        constraints = [models.UniqueConstraint(fields=["room", "number"], name="part_number")]

    def __str__(self) -> str:
        return _("Part %(number)s") % {"number": self.number}

    @property
    def name(self) -> str:
        return " / ".join(gettext(lesson.name) for lesson in self.setup.lessons)

    def clean(self) -> None:
        with as_field_errors(otherwise="contents"):
            parsed(self.contents)

    @cached_property
    def _parsed(self) -> tuple[Setup, tuple[Game, ...]]:
        return parsed(self.contents)

    @property
    def setup(self) -> Setup:
        return self._parsed[0]

    @property
    def games(self) -> tuple[Game, ...]:
        """One for each treatment."""
        return self._parsed[1]

    def seed_in(self, room: Room) -> int:
        return room.seed + self.number - 1


@receiver(post_delete, sender=Part)
def _forget_debrief(instance: Part, **_signal: object) -> None:
    Run.objects.filter(pk=instance.debrief_id or 0).delete()


class Player(models.Model):
    class Time(models.IntegerChoices):
        USUAL = 1, _("The usual time")
        DOUBLE = 2, _("Twice the time")
        FOURFOLD = 4, _("Four times the time")
        UNLIMITED = 0, _("No time limit")

    room = models.ForeignKey(Room, models.CASCADE, "players", verbose_name=_("room"))
    visitor = models.CharField(max_length=64, db_index=True, editable=False)
    nickname = models.CharField(_("nickname"), max_length=24)
    student_id = models.CharField(_("student id"), max_length=40, blank=True)
    time_factor = models.PositiveSmallIntegerField(_("time"), choices=Time, default=Time.USUAL)
    last_seen = models.DateTimeField(_("last seen"), default=timezone.now)
    missed_turns = models.PositiveIntegerField(_("turns missed in a row"), default=0)
    removed = models.BooleanField(_("removed"), default=False)

    class Meta:
        ordering = ["pk"]
        verbose_name = _("player")
        verbose_name_plural = _("players")
        constraints = [
            models.UniqueConstraint(
                fields=["room", "visitor"], condition=models.Q(removed=False), name="joined_once"
            )
        ]

    def __str__(self) -> str:
        return self.nickname

    @property
    def is_online(self) -> bool:
        return timezone.now() - self.last_seen < OFFLINE_AFTER

    @property
    def is_away(self) -> bool:
        """The group stops waiting for someone who has left, or has stopped answering."""
        return self.missed_turns >= (MISSED_WHEN_AWAY if self.is_online else 1)


class Group(models.Model):
    room = models.ForeignKey(Room, models.CASCADE, "groups", verbose_name=_("room"))
    part = models.ForeignKey(Part, models.CASCADE, "groups", verbose_name=_("part"))
    treatment = models.PositiveIntegerField(_("treatment"), default=1)
    number = models.PositiveIntegerField(_("number"))
    round_number = models.PositiveIntegerField(_("current round"), default=1)
    finished = models.BooleanField(_("finished"), default=False)
    # Counts changes, so that a browser can tell when it has missed one.
    sequence = models.PositiveIntegerField(default=0, editable=False)

    class Meta:
        ordering = ["part_id", "number"]
        verbose_name = _("group")
        verbose_name_plural = _("groups")
        constraints = [models.UniqueConstraint(fields=["part", "number"], name="group_in_part")]

    def __str__(self) -> str:
        return _("Group %(number)s") % {"number": self.number}

    def clean(self) -> None:
        if self.pk and not self.rounds.filter(number=self.round_number).exists():
            raise ValidationError({"round_number": _("This group has no such round.")})

    @classmethod
    def of_player(cls, player_id: int) -> "models.QuerySet[Group]":
        # A subquery, since locking a join would lock the seat as well.
        seats = Seat.objects.filter(player=player_id, is_current=True)
        return cls.objects.filter(pk__in=seats.values("group"))

    @classmethod
    def under_way(cls) -> "models.QuerySet[Group]":
        """Those that play now, in any room."""
        return cls.objects.filter(
            room__status=Room.Status.PLAYING, part__ended_at=None, finished=False
        )

    @property
    def game(self) -> Game:
        return self.part.games[self.treatment - 1]


class Seat(models.Model):
    group = models.ForeignKey(Group, models.CASCADE, "seats", verbose_name=_("group"))
    role = models.CharField(_("role"), max_length=4, choices=SEAT_CHOICES)
    player = models.ForeignKey(
        Player,
        models.SET_NULL,
        "seats",
        null=True,
        blank=True,
        verbose_name=_("player"),
        help_text=_("Empty: a bot plays."),
    )
    score = models.FloatField(_("score"), default=0)
    done_with_round = models.IntegerField(default=NO_ROUND, editable=False)
    # Until the room goes on to another part.
    is_current = models.BooleanField(default=True, editable=False)
    # A member of the group who was not there when this part began.
    kept_for = models.ForeignKey(Player, models.SET_NULL, "+", null=True, editable=False)

    class Meta:
        verbose_name = _("seat")
        verbose_name_plural = _("seats")
        constraints = [
            models.UniqueConstraint(fields=["group", "role"], name="seat_role"),
            models.UniqueConstraint(
                fields=["player"], condition=models.Q(is_current=True), name="one_seat_at_a_time"
            ),
        ]

    def __str__(self) -> str:
        return self.role


class Round(models.Model):
    group = models.ForeignKey(Group, models.CASCADE, "rounds", verbose_name=_("group"))
    number = models.PositiveIntegerField(_("number"))
    levers = models.TextField(_("levers in force"), blank=True)
    server_down = models.BooleanField(_("server down"), default=False)
    need = models.BooleanField(_("B needs the server"))
    other_needs = models.CharField(
        _("the other Bs’ needs"), max_length=3, blank=True, help_text=_("A 1 or a 0 for each.")
    )
    urgency = models.PositiveIntegerField(_("A’s urgency"))
    worker_memory_factor = models.FloatField(_("worker memory factor"))
    penalties = models.JSONField(_("penalties in force"), null=True, blank=True)
    occupants = models.JSONField(_("who sat where"), null=True, blank=True)
    plans = models.JSONField(_("B’s replies"), null=True, blank=True)
    outcome = models.JSONField(_("outcome"), null=True, blank=True)
    chart = models.JSONField(_("chart"), null=True, blank=True)

    class Meta:
        ordering = ["group_id", "number"]
        verbose_name = _("round")
        verbose_name_plural = _("rounds")
        constraints = [models.UniqueConstraint(fields=["group", "number"], name="round_number")]

    def __str__(self) -> str:
        return _("Round %(number)s") % {"number": self.number}

    def clean(self) -> None:
        for field, schema in ROUND_SCHEMAS.items():
            if (stored := getattr(self, field)) is not None:
                with as_field_errors(otherwise=field):
                    schema.model_validate(stored)
        if self.group_id:
            rules = self.group.game.rules
            if not re.fullmatch(f"[01]{{{rules.light_count - 1}}}", self.other_needs):
                raise ValidationError({"other_needs": _("A 1 or a 0 for each.")})
            known = {lever.key for lever in rules.levers}
            if unknown := set(self.levers.split()) - known:
                cause = _("This room has no lever “%(key)s”.") % {"key": min(unknown)}
                raise ValidationError({"levers": cause})


class Move(models.Model):
    class Source(models.TextChoices):
        PLAYER = "player", _("The player")
        PLAN = "plan", _("The player, in advance")
        BOT = "bot", _("A bot")
        TIMEOUT = "timeout", _("A bot, when time ran out")

    BY_BOTS = (Source.BOT, Source.TIMEOUT)

    round = models.ForeignKey(Round, models.CASCADE, "moves", verbose_name=_("round"))
    role = models.CharField(_("role"), max_length=8, choices=SEAT_CHOICES | {ANSWER: ANSWER})
    player = models.ForeignKey(
        Player, models.SET_NULL, null=True, blank=True, verbose_name=_("player")
    )
    source = models.CharField(_("made by"), max_length=10, choices=Source)
    action = models.CharField(
        _("action"), max_length=12, choices={a.value: a.value for a in Action}
    )
    workers = models.PositiveIntegerField(_("workers"), default=0)
    nice = models.IntegerField(_("nice"), default=0)
    asks = models.BooleanField(_("asks for the cap to be lifted"), default=False)
    lever = models.CharField(_("lever"), max_length=80, blank=True)
    made_at = models.DateTimeField(_("made at"), default=timezone.now)

    class Meta:
        verbose_name = _("move")
        verbose_name_plural = _("moves")
        constraints = [models.UniqueConstraint(fields=["round", "role"], name="one_move_each")]

    def __str__(self) -> str:
        return f"{self.role}: {self.action}"

    @property
    def choice(self) -> Choice:
        return Choice(
            action=Action(self.action),
            workers=self.workers,
            nice=self.nice,
            asks=self.asks,
            lever=self.lever,
        )


class Message(models.Model):
    group = models.ForeignKey(Group, models.CASCADE, "messages", verbose_name=_("group"))
    player = models.ForeignKey(Player, models.CASCADE, "messages", verbose_name=_("player"))
    role = models.CharField(_("role"), max_length=4, choices=SEAT_CHOICES)
    round_number = models.PositiveIntegerField(_("round"))
    text = models.CharField(_("text"), max_length=200)
    sent_at = models.DateTimeField(_("sent"), default=timezone.now)

    class Meta:
        ordering = ["pk"]
        verbose_name = _("message")
        verbose_name_plural = _("messages")

    def __str__(self) -> str:
        return self.text


class Probe(models.Model):
    """A teacher's check that a phone gets through. Each field is set when that step has worked."""

    token = models.CharField(max_length=16, unique=True)
    owner = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    address = models.CharField(max_length=64, blank=True)
    keeps_cookies = models.BooleanField(null=True)
    has_socket = models.BooleanField(default=False)

    def __str__(self) -> str:
        return self.token


class Deadline(models.Model):
    """When a bot takes a turn or, with no role, when the next round opens."""

    group = models.ForeignKey(Group, models.CASCADE, "deadlines")
    role = models.CharField(max_length=8, blank=True)
    due_at = models.DateTimeField(db_index=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["group", "role"], name="one_deadline_each")]

    def __str__(self) -> str:
        return f"{self.role} {self.due_at}"


class Heartbeat(models.Model):
    """One row: when any web process last showed that it was up."""

    at = models.DateTimeField()

    def __str__(self) -> str:
        return str(self.at)

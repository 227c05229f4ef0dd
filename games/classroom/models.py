from datetime import datetime, timedelta
from typing import Literal

from django.core.exceptions import ValidationError
from django.core.validators import RegexValidator
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from pydantic import BaseModel

from games.catalog.models import Lesson
from games.classroom.game import Game, game_for
from games.history.kept import Kept
from games.stored import as_field_errors
from server_sim.engine.limits import Penalty
from server_sim.play.bots import Lineup
from server_sim.play.choices import Action, Choice, Plan, Role
from server_sim.play.scoring import Outcome
from server_sim.results import Chart

ROLES = {role.value: role.value for role in Role}
OFFLINE_AFTER = timedelta(seconds=12)


class Penalties(BaseModel):
    version: Literal[1] = 1
    penalties: tuple[Penalty, ...]


class Occupants(BaseModel):
    """The ids of the players in their seats when a round was scored."""

    version: Literal[1] = 1
    players: dict[Role, int]


ROUND_SCHEMAS: dict[str, type[BaseModel]] = {
    "penalties": Penalties,
    "occupants": Occupants,
    "plan": Plan,
    "outcome": Outcome,
    "chart": Chart,
}


def usual_bots() -> dict[str, object]:
    return Lineup().to_json()


class Room(Kept):
    """One class playing. It keeps its own copy of the lesson, which may change or go."""

    class Status(models.TextChoices):
        LOBBY = "lobby", _("Waiting to start")
        PLAYING = "playing", _("Playing")
        PAUSED = "paused", _("Paused")
        ENDED = "ended", _("Ended")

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
    story = models.TextField(_("story"), blank=True)
    rules = models.JSONField(_("rules"))
    bots = models.JSONField(_("bots"), default=usual_bots)
    seed = models.PositiveBigIntegerField(_("seed"))
    move_seconds = models.PositiveIntegerField(
        _("seconds per move"), null=True, blank=True, help_text=_("Empty: no timer.")
    )
    status = models.CharField(_("status"), max_length=10, choices=Status, default=Status.LOBBY)
    paused_at = models.DateTimeField(_("paused at"), null=True, blank=True)

    class Meta:
        ordering = ["-created_at"]
        verbose_name = _("room")
        verbose_name_plural = _("rooms")

    def clean(self) -> None:
        with as_field_errors(otherwise="rules"):
            game_for(self.rules)
        with as_field_errors(otherwise="bots"):
            Lineup.parse(self.bots)

    @property
    def lineup(self) -> Lineup:
        return Lineup.parse(self.bots)

    @property
    def game(self) -> Game:
        return game_for(self.rules)

    @property
    def is_complete(self) -> bool:
        return self.status == Room.Status.ENDED

    @property
    def is_solo(self) -> bool:
        return self.code is None

    def clock(self) -> datetime:
        """The time that deadlines are measured against. It stands still during a pause."""
        return self.paused_at or timezone.now()


class Player(models.Model):
    room = models.ForeignKey(Room, models.CASCADE, "players", verbose_name=_("room"))
    visitor = models.CharField(max_length=64, db_index=True, editable=False)
    nickname = models.CharField(_("nickname"), max_length=24)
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
        return self.missed_turns >= (2 if self.is_online else 1)


class Group(models.Model):
    room = models.ForeignKey(Room, models.CASCADE, "groups", verbose_name=_("room"))
    number = models.PositiveIntegerField(_("number"))
    round_number = models.PositiveIntegerField(_("current round"), default=1)
    finished = models.BooleanField(_("finished"), default=False)
    # Counts changes, so that a browser can tell when it has missed one.
    sequence = models.PositiveIntegerField(default=0, editable=False)

    class Meta:
        ordering = ["room_id", "number"]
        verbose_name = _("group")
        verbose_name_plural = _("groups")
        constraints = [models.UniqueConstraint(fields=["room", "number"], name="group_number")]

    def __str__(self) -> str:
        return _("Group %(number)s") % {"number": self.number}

    def clean(self) -> None:
        if self.pk and not self.rounds.filter(number=self.round_number).exists():
            raise ValidationError({"round_number": _("This group has no such round.")})

    @classmethod
    def of_player(cls, player_id: int) -> "models.QuerySet[Group]":
        # A subquery, since locking a join would lock the seat as well.
        return cls.objects.filter(pk__in=Seat.objects.filter(player=player_id).values("group"))


class Seat(models.Model):
    group = models.ForeignKey(Group, models.CASCADE, "seats", verbose_name=_("group"))
    role = models.CharField(_("role"), max_length=4, choices=ROLES)
    player = models.OneToOneField(
        Player,
        models.SET_NULL,
        null=True,
        blank=True,
        verbose_name=_("player"),
        help_text=_("Empty: a bot plays."),
    )
    score = models.FloatField(_("score"), default=0)
    done_with_round = models.PositiveIntegerField(default=0, editable=False)

    class Meta:
        verbose_name = _("seat")
        verbose_name_plural = _("seats")
        constraints = [models.UniqueConstraint(fields=["group", "role"], name="seat_role")]

    def __str__(self) -> str:
        return self.role


class Round(models.Model):
    group = models.ForeignKey(Group, models.CASCADE, "rounds", verbose_name=_("group"))
    number = models.PositiveIntegerField(_("number"))
    levers = models.TextField(_("levers in force"), blank=True)
    server_down = models.BooleanField(_("server down"), default=False)
    need = models.BooleanField(_("B needs the server"))
    urgency = models.PositiveIntegerField(_("A’s urgency"))
    worker_memory_factor = models.FloatField(_("worker memory factor"))
    penalties = models.JSONField(_("penalties in force"), null=True, blank=True)
    occupants = models.JSONField(_("who sat where"), null=True, blank=True)
    plan = models.JSONField(_("B’s replies"), null=True, blank=True)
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
            known = {lever.key for lever in self.group.room.game.rules.levers}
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
    role = models.CharField(_("role"), max_length=4, choices=ROLES)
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


class Deadline(models.Model):
    """When a bot moves for a role or, with no role, when the next round opens."""

    group = models.ForeignKey(Group, models.CASCADE, "deadlines")
    role = models.CharField(max_length=4, blank=True)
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

from collections.abc import Mapping
from typing import Any

from django import forms
from django.db import transaction
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from frontend.forms.number_fields import WholeNumberField
from games.accounts.models import Visitor
from games.catalog import entries, lesson_lookup
from games.catalog.models import PolicySet, Sequence
from games.catalog.presets import OPEN_SERVER
from games.classroom.models.rooms import HINTS, Room
from games.classroom.sanitising import MAX_NICKNAME_LENGTH
from games.classroom.services.rooms import creating
from games.classroom.services.students.joining import MAX_STUDENT_ID_LENGTH
from games.courses.models import Course
from games.courses.services import courses
from server_sim.play.bots import MAX_TRIGGER_ROUNDS, Lineup, bots_for
from server_sim.play.choices import Role
from server_sim.play.hints import Hints
from server_sim.play.rules import MAX_ROUNDS


def _bot_field(role: Role) -> forms.ChoiceField:
    def choices() -> list[tuple[str, str]]:
        bots = ((bot.key, bot.title.render(gettext)) for bot in bots_for(role))
        return [("", gettext("As the lesson says")), *bots]

    return forms.ChoiceField(label=role.value, choices=choices, required=False)


class BotsForm(forms.Form):
    """Who fills the empty seats. What is left out is as the lesson says."""

    a, b, la = (_bot_field(role) for role in Role)
    trigger_rounds = WholeNumberField(
        label=_("The rounds that a trigger punishes for"),
        min_value=1,
        max_value=MAX_TRIGGER_ROUNDS,
        required=False,
    )

    def lineup(self) -> Lineup:
        return Lineup.parse({key: value for key, value in self.cleaned_data.items() if value})


class HintsForm(forms.Form):
    hints = forms.TypedChoiceField(
        label=_("Hints before a move"),
        choices=HINTS,
        coerce=Hints,
        initial=Hints.EFFECTS.value,
        empty_value=Hints.EFFECTS,
        required=False,
        help_text=_("With points on every button, there is little left to find out."),
    )


class RoomForm(HintsForm):
    title = forms.CharField(
        label=_("Title"),
        max_length=80,
        required=False,
        help_text=_("Students see it, and you find the room by it later."),
    )
    course = forms.ModelChoiceField(
        Course.objects.none(),
        label=_("Course"),
        to_field_name="uid",
        required=False,
        empty_label=_("None: students join with a nickname alone"),
    )
    lesson = forms.ChoiceField(label=_("What to play"))
    asks_lessons_questions = forms.BooleanField(
        label=_("Ask each lesson’s questions"),
        required=False,
        help_text=_("A few questions before the lesson, and a short quiz after it."),
    )
    rematches = forms.BooleanField(
        label=_("Rematch the groups every round"),
        required=False,
        help_text=_(
            "A and B meet strangers each round, and keep their roles. LA keeps its server."
        ),
    )
    seed = WholeNumberField(
        label=_("Seed"),
        min_value=0,
        max_value=creating.MAX_SEED,
        required=False,
        help_text=_("Two rooms with the same seed get the same random draws. Empty: a new one."),
    )
    other = forms.ChoiceField(
        label=_("Compare with"),
        required=False,
        help_text=_("Then half of the groups, drawn by lot, play this one instead."),
    )
    levers = forms.ModelChoiceField(
        PolicySet.objects.none(),
        label=_("LA’s levers"),
        required=False,
        empty_label=_("As the lesson says"),
        help_text=_("Or the policies in a set from the catalog."),
    )
    rounds = WholeNumberField(
        label=_("Rounds"),
        min_value=1,
        max_value=MAX_ROUNDS,
        required=False,
        help_text=_("Empty: as the lesson says."),
    )
    move_seconds = WholeNumberField(
        label=_("Seconds per move"),
        min_value=5,
        max_value=3600,
        required=False,
        help_text=_("Empty: as each lesson says. The first round gets twice as long."),
    )
    practice = forms.BooleanField(
        label=_("Start with a practice round"), required=False, initial=True
    )
    no_timer = forms.BooleanField(label=_("No timers"), required=False)
    is_lockstep = forms.BooleanField(
        label=_("Groups wait for each other"),
        required=False,
        help_text=_("All start each round together. Else each goes at its own pace."),
    )
    has_chat = forms.BooleanField(
        label=_("Group chat"),
        required=False,
        help_text=_("For promises and threats. You can read it, and switch it off."),
    )
    asks_student_id = forms.BooleanField(
        label=_("Ask for a student id"),
        required=False,
        help_text=_("It is optional, and only you see it, in the participation export."),
    )

    def __init__(self, teacher: Visitor, data: Any, asked_for: Mapping[str, str]) -> None:
        self._teacher = teacher
        self._lessons = {str(row.pk): row for row in lesson_lookup.lessons_of(teacher)}
        self._sequences = {f"sequence-{row.pk}": row for row in entries.visible(Sequence, teacher)}
        usual = next((key for key, row in self._lessons.items() if row.slug == OPEN_SERVER), None)
        super().__init__(
            data,
            initial={"lesson": asked_for.get("lesson", usual), "course": asked_for.get("course")},
        )
        fields: dict[str, Any] = self.fields
        fields["levers"].queryset = entries.visible(PolicySet, teacher)
        fields["course"].queryset = Course.open_to(teacher).filter(is_anonymised=False)
        fields["other"].choices = [("", gettext("Nothing")), *self._lessons.items()]
        fields["lesson"].choices = [
            (gettext("Sequences"), list(self._sequences.items())),
            (gettext("Lessons"), list(self._lessons.items())),
        ]

    @transaction.atomic
    def open_room(self, bots: Lineup) -> Room:
        room = self._room(bots)
        if course := self.cleaned_data["course"]:
            courses.add_room(course, room)
        return room

    def _room(self, bots: Lineup) -> Room:
        given = self.cleaned_data
        keys = ("title", "move_seconds", "is_lockstep", "has_chat", "asks_student_id", "hints")
        more = ("seed", "rematches", "asks_lessons_questions")
        options = creating.Options(
            **{key: given[key] for key in (*keys, *more)},
            has_timer=not given["no_timer"],
            bots=bots,
        )
        if sequence := self._sequences.get(given["lesson"]):
            return creating.for_sequence(self._teacher, sequence, options)
        rows = [self._lessons[key] for key in (given["lesson"], given["other"]) if key]
        changes = {key: given[key] for key in ("rounds", "levers", "practice")}
        return creating.for_lessons(self._teacher, rows, options, **changes)


class NicknameForm(forms.Form):
    nickname = forms.CharField(
        label=_("Nickname"),
        help_text=_("Your group and your teacher see it."),
        widget=forms.TextInput(
            {"autofocus": True, "autocomplete": "off", "maxlength": MAX_NICKNAME_LENGTH}
        ),
    )
    student_id = forms.CharField(
        label=_("Student id (optional)"),
        help_text=_("Only your teacher sees it, to record that you took part."),
        max_length=MAX_STUDENT_ID_LENGTH,
        required=False,
    )

    def __init__(self, room: Room, data: Any) -> None:
        super().__init__(data)
        if not room.asks_student_id:
            del self.fields["student_id"]


class PersonalCodeForm(forms.Form):
    personal_code = forms.CharField(
        label=_("Your personal code"),
        help_text=_("It is on your page in the game. If you have lost it, ask your teacher."),
        max_length=20,
        widget=forms.TextInput(
            {
                "class": "code-input",
                "autocomplete": "off",
                "autocapitalize": "characters",
                "spellcheck": "false",
            }
        ),
    )

from typing import Any

from django import forms
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from games.accounts.models import Visitor
from games.catalog import entries
from games.catalog.models import Lesson, PolicySet
from games.classroom.seating import LONGEST_NICKNAME
from server_sim.play.bots import MOST_TRIGGER_ROUNDS, Lineup, bots_for
from server_sim.play.choices import Role
from server_sim.play.rules import MOST_ROUNDS


def _bot_field(role: Role) -> forms.ChoiceField:
    def choices() -> list[tuple[str, str]]:
        return [(bot.key, bot.title.render(gettext)) for bot in bots_for(role)]

    return forms.ChoiceField(label=role.value, choices=choices, required=False)


class BotsForm(forms.Form):
    """Who fills the empty seats. What is left out is as usual."""

    a, b, la = (_bot_field(role) for role in Role)
    trigger_rounds = forms.IntegerField(
        label=_("The rounds that a trigger punishes for"),
        min_value=1,
        max_value=MOST_TRIGGER_ROUNDS,
        initial=Lineup().trigger_rounds,
        required=False,
    )

    def lineup(self) -> Lineup:
        return Lineup.parse({key: value for key, value in self.cleaned_data.items() if value})


class RoomForm(forms.Form):
    title = forms.CharField(
        label=_("Name"),
        max_length=80,
        required=False,
        help_text=_("Students see it, and you find the room by it later."),
    )
    lesson = forms.ModelChoiceField(Lesson.objects.all(), label=_("Lesson"), empty_label=None)
    levers = forms.ModelChoiceField(
        PolicySet.objects.none(),
        label=_("LA’s levers"),
        required=False,
        empty_label=_("As the lesson says"),
        help_text=_("Or the policies in a set from the catalog."),
    )
    rounds = forms.IntegerField(
        label=_("Rounds"),
        min_value=1,
        max_value=MOST_ROUNDS,
        required=False,
        help_text=_("Empty: as the lesson says."),
    )
    move_seconds = forms.IntegerField(
        label=_("Seconds per move"),
        min_value=5,
        max_value=3600,
        required=False,
        help_text=_("Then a bot moves instead. The first round gets twice as long."),
    )

    def __init__(self, teacher: Visitor, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["levers"].queryset = entries.visible(PolicySet, teacher)  # type: ignore[attr-defined]


class NicknameForm(forms.Form):
    nickname = forms.CharField(
        label=_("Nickname"),
        help_text=_("Your group and your teacher see it."),
        widget=forms.TextInput(
            {"autofocus": True, "autocomplete": "off", "maxlength": LONGEST_NICKNAME}
        ),
    )

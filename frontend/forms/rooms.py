from django import forms
from django.utils.translation import gettext_lazy as _

from games.catalog.models import Lesson
from games.classroom.seating import LONGEST_NICKNAME
from server_sim.play.rules import MOST_ROUNDS


class RoomForm(forms.Form):
    title = forms.CharField(
        label=_("Name"),
        max_length=80,
        required=False,
        help_text=_("Students see it, and you find the room by it later."),
    )
    lesson = forms.ModelChoiceField(Lesson.objects.all(), label=_("Lesson"), empty_label=None)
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


class NicknameForm(forms.Form):
    nickname = forms.CharField(
        label=_("Nickname"),
        help_text=_("Your group and your teacher see it."),
        widget=forms.TextInput(
            {"autofocus": True, "autocomplete": "off", "maxlength": LONGEST_NICKNAME}
        ),
    )

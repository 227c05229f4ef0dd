from datetime import datetime
from typing import Any

from django import forms
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from frontend.forms.number_fields import NumberField, WholeNumberField
from frontend.forms.rooms import PersonalCodeForm
from games.core.validation import as_field_errors
from games.courses import local_time, roster_files
from games.courses.models import Course
from games.courses.roster_files import RosterEntry
from games.courses.services.courses import CourseSettings, Weights
from server_sim.schema import Schema


def _zone_field(**attributes: Any) -> forms.ChoiceField:
    return forms.ChoiceField(
        label=_("Time zone"),
        choices=lambda: [(name, name.replace("_", " ")) for name in local_time.zone_names()],
        initial="UTC",
        widget=forms.Select(attributes),
        help_text=_("Homework opens and is due by the clocks there, also in summer time."),
    )


def _day_field(label: Any, help_text: Any) -> forms.DateField:
    years = local_time.YEARS
    limits = {"type": "date", "min": f"{years[0]}-01-01", "max": f"{years[-2]}-12-31"}

    def is_in_range(day: Any) -> None:
        if day.year not in years[:-1]:
            raise forms.ValidationError(gettext("Check the year."))

    widget = forms.DateInput(limits, "%Y-%m-%d")
    return forms.DateField(
        label=label, help_text=help_text, widget=widget, validators=[is_in_range]
    )


class NewCourseForm(forms.Form):
    title = forms.CharField(label=_("Title"), max_length=80)
    time_zone = _zone_field(**{"data-own-zone": True})

    def clean(self) -> None:
        if not self.errors:
            given = {k: v for k, v in self.cleaned_data.items() if k in CourseSettings.model_fields}
            with as_field_errors(self.fields):
                self.settings = CourseSettings.parse(given)


class ExampleCourseForm(NewCourseForm):
    first_day = _day_field(_("The day of the first class"), _("The others follow week by week."))


class CopyForm(forms.Form):
    title = forms.CharField(label=_("Title"), max_length=80)
    first_day = _day_field(
        _("The day of the first class or homework"),
        _("All other dates move with it, and keep their time of day."),
    )


class CourseForm(NewCourseForm):
    time_zone = _zone_field()
    enrolment = forms.ChoiceField(
        label=_("Who can join"),
        choices=Course.Enrolment,
        help_text=_(
            "With the first two, the first to type a student’s id gets their entry. The last is "
            "the safest. Students who come from Canvas or Moodle can always join."
        ),
    )
    drop_lowest = WholeNumberField(
        label=_("Lowest results to drop"),
        min_value=0,
        help_text=_("So many of each student’s weakest classes or assignments do not count."),
    )
    note = forms.CharField(
        label=_("Note for the teachers"), required=False, widget=forms.Textarea({"rows": 3})
    )


class ClassForm(forms.Form):
    planned_at = forms.Field(
        label=_("Planned for"), widget=forms.TextInput({"type": "datetime-local"})
    )
    participation_points = NumberField(label=_("Points for taking part"))
    quiz_points = NumberField(
        label=_("Points for the quiz"), help_text=_("They count only if there are quiz questions.")
    )
    game_points = NumberField(
        label=_("Points for playing well"),
        help_text=_(
            "Best left at 0: draws and opponents differ, and the games reward selfishness."
        ),
    )

    def __init__(self, course: Course, data: Any, initial: dict[str, Any]) -> None:
        super().__init__(data, initial=initial)
        self._zone = course.zone

    def clean(self) -> None:
        if not self.errors:
            given = dict(self.cleaned_data)
            with as_field_errors(self.fields):
                moment = _Planned.parse({"planned_at": given.pop("planned_at")}).planned_at
                self.moment = local_time.in_utc(moment, self._zone, "planned_at") or moment
                self.weights = Weights.parse(given)


class _Planned(Schema):
    planned_at: datetime


class RosterForm(forms.Form):
    pasted = forms.CharField(
        label=_("Paste a list"),
        required=False,
        strip=False,
        widget=forms.Textarea({"rows": 4}),
        help_text=_("One student on each line: a name, and perhaps an id or an e-mail address."),
    )
    file = forms.FileField(
        label=_("Or upload a file"),
        required=False,
        widget=forms.FileInput({"data-most-bytes": roster_files.MAX_BYTES}),
        help_text=_("CSV or Excel: Canvas’s gradebook export, or Moodle’s participants or grades."),
    )

    def clean(self) -> None:
        given = self.cleaned_data
        if not self.errors and bool(given["pasted"].strip()) == bool(given["file"]):
            raise forms.ValidationError(gettext("Either paste a list or choose a file."))

    def content(self) -> bytes:
        if file := self.cleaned_data["file"]:
            return bytes(file.read(roster_files.MAX_BYTES + 1))
        return str(self.cleaned_data["pasted"]).encode()


class StudentForm(forms.Form):
    name = forms.CharField(label=_("Name"))
    student_id = forms.CharField(label=_("Student id"), required=False)
    email = forms.CharField(label=_("E-mail address"), required=False)
    login = forms.CharField(label=_("Login in Canvas or Moodle"), required=False)
    section = forms.CharField(label=_("Section"), required=False)
    has_left = forms.BooleanField(
        label=_("Has left the course"),
        required=False,
        help_text=_(
            "They can no longer sign in, and are not in the gradebook. Their work is kept."
        ),
    )

    def clean(self) -> None:
        given = {key: value for key, value in self.cleaned_data.items() if key != "has_left"}
        if not self.errors:
            with as_field_errors(self.fields):
                self.entry = RosterEntry.parse(given | {"lms_id": self.initial["lms_id"]})


class EnrolForm(forms.Form):
    name = forms.CharField(
        label=_("Your full name"), max_length=120, widget=forms.TextInput({"autocomplete": "name"})
    )
    typed_id = forms.CharField(
        label=_("Your student id or e-mail address"),
        max_length=254,
        required=False,
        widget=forms.TextInput({"autocapitalize": "none", "autocomplete": "off"}),
        help_text=_("Only your teachers see these. You need no password, and get no e-mail."),
    )


class StudentCodeForm(PersonalCodeForm):
    def __init__(self, data: Any) -> None:
        super().__init__(data)
        self.fields["personal_code"].help_text = gettext(
            "It has 12 letters, and is on your page in the course. Your teacher has it too."
        )

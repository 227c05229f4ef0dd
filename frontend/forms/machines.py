from datetime import date
from typing import Any

from django import forms
from django.core.validators import MaxValueValidator
from django.utils.translation import gettext, gettext_lazy

from frontend.forms.log_question import rule_fields
from frontend.forms.logs import field_of
from games.core.validation import as_field_errors
from server_sim.machines.advice import Job
from server_sim.traces.advice.policy_families import FAMILIES
from server_sim.traces.advice.request import OwnRule

# Samples cannot show what these did.
_NOT_MARKED = ("linux", "batch_queue", "on_demand")


class MachineForm(forms.Form):
    name = forms.CharField(label=gettext_lazy("The machine’s name"), max_length=80)


class SharingForm(forms.Form):
    sharing = forms.ChoiceField(
        label=gettext_lazy("Who can see the dashboard?"),
        choices=[
            ("private", gettext_lazy("Only you")),
            ("unnamed", gettext_lazy("Anyone with the link, without names")),
            ("named", gettext_lazy("Anyone with the link, with names")),
        ],
    )


class JobForm(forms.Form):
    """With a valid form, `job` is what was asked about."""

    def __init__(self, data: Any = None) -> None:
        super().__init__(data)
        self.fields |= {key: field_of(Job, key) for key in Job.model_fields}
        self.fields["core_hours"].required = True

    def clean(self) -> None:
        if not self.errors:
            with as_field_errors(self.fields):
                self.job = Job.parse({key: own or None for key, own in self.cleaned_data.items()})


class MarkForm(forms.Form):
    """With a valid form, `rule` is what was applied."""

    day = forms.DateField(
        label=gettext_lazy("The first day with it"), widget=forms.DateInput({"type": "date"})
    )

    def __init__(self, data: Any, today: date) -> None:
        super().__init__(data)
        too_late = gettext("That day has not come yet. Mark it once the rule is applied.")
        self.fields["day"].validators.append(MaxValueValidator(today, too_late))
        name, value = rule_fields((each for each in FAMILIES if each not in _NOT_MARKED), "sharing")
        name.label, name.required = gettext("The new rule"), True
        self.fields = {"name": name, "value": value, **self.fields}

    def clean(self) -> None:
        if not self.errors:
            typed = self.cleaned_data
            with as_field_errors(["value"], otherwise="value"):
                self.rule = OwnRule.parse({"name": typed["name"], "value": typed["value"] or None})

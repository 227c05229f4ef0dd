"""Numbers stay text here, so that a form reads them exactly as a file does."""

from collections.abc import Mapping
from pathlib import PurePath
from typing import Any

from django import forms
from django.utils.html import format_html
from django.utils.text import Truncator
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from games.catalog.models import SCHEDULERS, WHEN_MEMORY_IS_FULL, Policy
from server_sim import InputError, Scenario
from server_sim.documents import MAX_BYTES, parse_document
from server_sim.errors import Problem

MOST_JOBS = 50

_HEAVY = {"name": "A", "role": "A", "work": 3200, "workers": 32}
_LIGHT = {"name": "B", "role": "B", "work": 320, "workers": 32, "start": 20}
_EXAMPLE = [job | {"worker_memory_gb": 1, "product_memory_gb": 4} for job in (_HEAVY, _LIGHT)]


def _number(
    label: Any, *, empty: Any = None, keys: str = "decimal", **more: Any
) -> forms.CharField:
    """`empty` says what an empty field means; without it, the field is required."""
    attributes = {"inputmode": keys, "autocomplete": "off", "placeholder": empty or ""}
    widget = forms.TextInput(attributes)
    return forms.CharField(label=label, required=not empty, max_length=30, widget=widget, **more)


class ServerForm(forms.Form):
    cores = _number(_("Cores"), initial=32)
    memory_gb = _number(_("Memory (GB)"), empty=_("no limit"), initial=64)
    scheduler = forms.ChoiceField(label=_("Scheduler"), choices=SCHEDULERS)
    when_memory_is_full = forms.ChoiceField(
        label=_("When memory is full"), choices=WHEN_MEMORY_IS_FULL
    )


class JobForm(forms.Form):
    name = forms.CharField(label=_("Name"), max_length=80)
    role = forms.ChoiceField(
        label=_("Role"),
        required=False,
        choices={"": _("None"), "A": _("A, heavy"), "B": _("B, light")},
    )
    work = _number(_("Work (core-ticks)"))
    workers = _number(_("Workers"))
    # A phone's number pad has no minus sign.
    nice = _number(_("Nice"), empty="0", keys="text")
    start = _number(_("Starts at tick"), empty="0")
    worker_memory_gb = _number(_("GB per worker"), empty="0")
    product_memory_gb = _number(_("GB of result"), empty="0")
    does = forms.ChoiceField(
        label=_("On arrival"),
        required=False,
        choices={"": _("Runs"), "on_demand": _("Goes on demand"), "shuts_down": _("Shuts down")},
    )


class _PolicyChoices(forms.ModelMultipleChoiceField):  # type: ignore[type-arg]
    def label_from_instance(self, obj: Policy) -> str:
        return format_html(
            "<span><strong>{}.</strong> {}</span>", obj, obj.to_schema().describe().render(gettext)
        )


class DetailsForm(forms.Form):
    policies = _PolicyChoices(
        Policy.objects.all(), label="", required=False, widget=forms.CheckboxSelectMultiple
    )
    name = forms.CharField(label=_("Name of this run"), max_length=80, required=False)


_JobForms = forms.formset_factory(JobForm, extra=0, max_num=MOST_JOBS, validate_max=True)


class ScenarioForms:
    def __init__(self, data: Mapping[str, Any] | None) -> None:
        self.server = ServerForm(data, prefix="server")
        self.jobs = _JobForms(data, prefix="jobs", initial=None if data else _EXAMPLE)
        self.details = DetailsForm(data)

    def scenario(self) -> Scenario | None:
        """None, with the errors at their fields, unless everything is in order."""
        if not all([self.server.is_valid(), self.jobs.is_valid(), self.details.is_valid()]):
            return None
        filled = [job for job in self.jobs if job.cleaned_data]
        if not filled:
            self.details.add_error(None, _("Add at least one job."))
            return None
        try:
            return Scenario.parse(
                {
                    "name": self.details.cleaned_data["name"] or None,
                    "server": _given(self.server),
                    "actors": [_actor(job) for job in filled],
                    "policies": [p.to_schema() for p in self.details.cleaned_data["policies"]],
                }
            )
        except InputError as error:
            for problem in error.problems:
                self._show(problem, filled)
            return None

    def _show(self, problem: Problem, jobs: list[JobForm]) -> None:
        cause = problem.cause.render(gettext)
        cause = cause[:1].upper() + cause[1:]
        match problem.place:
            case ("server", str(field)) if field in self.server.fields:
                self.server.add_error(field, cause)
            case ("actors", int(index), "on_demand" | "shuts_down"):
                jobs[index].add_error("does", _("Tick the policy that lets this role do so."))
            case ("actors", int(index), str(field)):
                jobs[index].add_error(field, cause)
            case ("policies", *_rest):
                self.details.add_error("policies", cause)
            case _:
                self.details.add_error(None, problem.render(gettext))


def _given(form: forms.Form) -> dict[str, Any]:
    return {key: value for key, value in form.cleaned_data.items() if value != ""}


def _actor(job: JobForm) -> dict[str, Any]:
    fields = _given(job)
    if does := fields.pop("does", None):
        fields[does] = True
    return fields


class ScenarioFileForm(forms.Form):
    file = forms.FileField(
        label=_("Scenario file"),
        help_text=_("JSON, YAML or TOML, up to 4 MB."),
        widget=forms.FileInput({"data-most-bytes": MAX_BYTES}),
    )

    def scenario(self) -> Scenario | None:
        if not self.is_valid():
            return None
        file = self.cleaned_data["file"]
        try:
            return Scenario.parse(parse_document(file.read(MAX_BYTES + 1), file.name))
        except InputError as error:
            for problem in error.problems:
                self.add_error("file", f"{file.name}: {problem.render(gettext)}")
            return None

    def title(self) -> str:
        return Truncator(PurePath(self.cleaned_data["file"].name).stem).chars(80)[:80]

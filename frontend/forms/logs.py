import re
from collections.abc import Iterator, Mapping
from typing import Any

from django import forms
from django.utils.formats import number_format
from django.utils.translation import gettext, gettext_lazy

from frontend.forms.number_fields import NumberField
from games.core.validation import as_field_errors
from games.logs.run_kinds.survey import Column
from server_sim.io.tables.fields import FIELDS
from server_sim.schema import About, Schema
from server_sim.traces import AdviceRequest, ReadOptions
from server_sim.traces.advice import report
from server_sim.traces.advice.policy_families import FAMILIES
from server_sim.traces.advice.request import OwnRule
from server_sim.traces.log import ReadReport

READING_OPTIONS = ("date_order", "time_unit", "decimal_mark")
SERVER = ("cores", "memory_gb", "heavy_count")
WEIGHING = ("gaming_factor", "light_weight", "on_demand_price")


def _field(schema: type[Schema], key: str) -> forms.Field:
    about = About.of(schema.model_fields[key])
    assert about is not None
    words: dict[str, Any] = {"label": about.label.render(gettext), "required": False}
    if about.choices:
        choices = [(value, label.render(gettext)) for value, label in about.choices.items()]
        return forms.ChoiceField(choices=[("", gettext("As the file shows")), *choices], **words)
    hint = about.hint.render(gettext) if about.hint else ""
    return NumberField(help_text=hint, unit="gb?" if key == "memory_gb" else "", **words)


class ReadingForm(forms.Form):
    names = forms.CharField(
        label=gettext_lazy("The names of all the columns"),
        help_text=gettext_lazy(
            "Optional, in place of choosing each. With commas between, as after sacct’s -o."
        ),
        required=False,
        max_length=10_000,
    )

    def __init__(self, columns: list[Column], now: Mapping[str, Any], data: Any) -> None:
        super().__init__(data, initial={key: now.get(key) for key in READING_OPTIONS})
        self._columns = columns
        choices = [("", "–"), *((key, each.label.render(gettext)) for key, each in FIELDS.items())]
        for at, column in enumerate(columns):
            label = column.heading or gettext("Column %(number)s") % {"number": at + 1}
            self.fields[f"column_{at}"] = forms.ChoiceField(
                label=label, choices=choices, initial=column.field, required=False
            )
        self.fields |= {key: _field(ReadOptions, key) for key in READING_OPTIONS}

    def columns(self) -> Iterator[tuple[forms.BoundField, list[str]]]:
        return ((self[f"column_{at}"], each.examples) for at, each in enumerate(self._columns))

    def options(self) -> list[forms.BoundField]:
        return [self[key] for key in READING_OPTIONS]

    def clean(self) -> None:
        chosen = [self.cleaned_data.get(f"column_{at}", "") for at in range(len(self._columns))]
        if pasted := self.cleaned_data.get("names"):
            chosen = [name.strip()[:200] for name in re.split("[,|]", pasted.strip("|"))]
            # The last separator of `sacct -p` starts no column.
            chosen += [""] * (
                len(chosen) + 1 == len(self._columns) and not self._columns[-1].examples
            )
            if len(chosen) != len(self._columns):
                counts = {"given": len(chosen), "width": len(self._columns)}
                cause = gettext("%(given)s names are given, but the file has %(width)s columns")
                self.add_error("names", cause % counts)
                return
        else:
            for at, field in enumerate(chosen):
                if field and field in chosen[:at]:
                    self.add_error(f"column_{at}", gettext("Another column holds this already."))
        options = {key: self.cleaned_data.get(key) or None for key in READING_OPTIONS}
        self.reading = ReadOptions.parse({"columns": chosen, **options})


class QuestionForm(forms.Form):
    own_name = forms.ChoiceField(label=gettext_lazy("Rule"), required=False)
    own_value = NumberField(
        label=gettext_lazy("Its value"),
        help_text=gettext_lazy("The cores, workers, GB or nice, if the rule has one."),
        required=False,
        widget=forms.TextInput({"inputmode": "numeric"}),
    )

    def __init__(self, account: ReadReport, earlier: AdviceRequest | None, data: Any) -> None:
        stated = account.cores if account.cores_from == "file" else None
        asked = earlier or AdviceRequest(cores=stated, memory_gb=account.memory_gb)
        values = {key: getattr(asked, key) for key in SERVER + WEIGHING}
        shown = {k: number_format(f"{v:.10g}") for k, v in values.items() if v is not None}
        if own := asked.own_rule:
            shown |= {"own_name": own.name, "own_value": str(own.value or "")}
        super().__init__(data, initial=shown)
        self._account = account
        self.fields |= {key: _field(AdviceRequest, key) for key in SERVER + WEIGHING}
        self.fields["cores"].widget.attrs["placeholder"] = account.cores
        if not stated:
            self.fields["cores"].help_text = report.cores_in_words(account).render(gettext)
        if not account.has_memory:
            del self.fields["memory_gb"]
        rules: Any = self.fields["own_name"]
        rules.choices = [("", "–")] + [
            (name, family.title.render(gettext))
            for name, family in FAMILIES.items()
            if name != "linux" and (account.has_memory or not family.needs_memory)
        ]

    def server(self) -> list[forms.BoundField]:
        return [self[key] for key in SERVER if key in self.fields]

    def weighing(self) -> list[forms.BoundField]:
        return [self[key] for key in WEIGHING]

    def clean(self) -> None:
        given = {key: value or None for key, value in self.cleaned_data.items()}
        name, value = given.pop("own_name", None), given.pop("own_value", None)
        if self.errors:
            return
        with as_field_errors(otherwise="own_value", value="own_value"):
            given["own_rule"] = name and OwnRule.parse({"name": name, "value": value})
        with as_field_errors(self.fields, own_rule="own_value"):
            self.question = AdviceRequest.parse(given)
            self.question.check_fits(self._account)

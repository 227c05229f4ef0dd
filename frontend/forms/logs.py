import re
from collections.abc import Iterator, Mapping
from typing import Any

from django import forms
from django.utils.translation import gettext, gettext_lazy

from frontend.forms.number_fields import NumberField
from games.logs.run_kinds.survey import Column
from server_sim.io.tables.fields import FIELDS
from server_sim.schema import About, Schema
from server_sim.traces import ReadOptions

READING_OPTIONS = ("date_order", "time_unit", "decimal_mark")


def field_of(schema: type[Schema], key: str) -> forms.Field:
    about = About.of(schema.model_fields[key])
    assert about is not None
    words: dict[str, Any] = {"label": about.label.render(gettext), "required": False}
    if about.choices:
        choices = [(value, label.render(gettext)) for value, label in about.choices.items()]
        return forms.ChoiceField(choices=[("", gettext("As the file shows")), *choices], **words)
    hint = about.hint.render(gettext) if about.hint else ""
    return NumberField(help_text=hint, unit="gb?" if key.endswith("memory_gb") else "", **words)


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
        self.fields |= {key: field_of(ReadOptions, key) for key in READING_OPTIONS}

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

from collections.abc import Mapping
from typing import Any

from django import forms
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from games.core.validation import as_field_errors
from games.labels.models import HistoryItem, Labels
from server_sim import InputError


class LabelsForm(forms.Form):
    title = forms.CharField(label=_("Title"), max_length=80)
    tags = forms.CharField(label=_("Tags"), required=False, help_text=_("With commas between."))
    note = forms.CharField(label=_("Note"), required=False, widget=forms.Textarea({"rows": 3}))
    revision = forms.CharField(widget=forms.HiddenInput, required=False)

    def __init__(self, item: HistoryItem, data: Mapping[str, Any] | None) -> None:
        initial = {"title": item.title, "tags": ", ".join(item.tag_list), "note": item.note}
        self._is_stale = (data or {}).get("revision") not in (None, item.labels_revision)
        # Whoever has been shown the newer version may then replace it.
        current = {"revision": item.labels_revision}
        super().__init__(data and dict(data.items()) | current, initial=initial | current)

    def clean(self) -> None:
        with as_field_errors(self.fields):
            self.labels = Labels.parse(
                {k: v for k, v in self.cleaned_data.items() if k != "revision"}
            )
        if self._is_stale and self.changed_data:
            cause = gettext(
                "Not saved: a newer version was saved from another tab, or by a co-teacher. Press "
                "Save again to replace it with yours."
            )
            self.add_error(None, cause)
            for name in self.changed_data:
                newer = gettext("The newer version has: “%(text)s”") % {"text": self.initial[name]}
                self.add_error(name, newer)


class FileForm(forms.Form):
    file = forms.FileField()

    def __init__(self, files: Any, label: str, help_text: str, most_bytes: int) -> None:
        super().__init__(files=files)
        field = self.fields["file"]
        field.label, field.help_text = label, help_text
        field.widget.attrs["data-most-bytes"] = most_bytes

    def show(self, error: InputError) -> None:
        name = self.cleaned_data["file"].name
        for problem in error.problems:
            self.add_error("file", f"{name}: {problem.render(gettext)}")

from typing import Any
from urllib.parse import urlsplit

from django import forms
from django.core.validators import URLValidator
from django.db.models import QuerySet
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from frontend.forms.courses import NewCourseForm
from frontend.presenters.links import is_for_this_computer
from games.courses.models import Course
from games.lti.models import Platform

NEW, EXAMPLE = "new", "example"


class PlatformForm(forms.ModelForm):  # type: ignore[type-arg]
    class Meta:
        model = Platform
        fields = [
            "name",
            "issuer",
            "client_id",
            "deployment_ids",
            "login_url",
            "token_url",
            "keys_url",
        ]
        widgets = {"deployment_ids": forms.Textarea({"rows": 2})}

    def clean(self) -> None:
        super().clean()
        for key in self.cleaned_data.keys() & {"login_url", "token_url", "keys_url"}:
            address = self.cleaned_data[key]
            try:
                URLValidator(["http", "https"])(address)
            except forms.ValidationError as error:
                self.add_error(key, error)
                continue
            if urlsplit(address).scheme != "https" and not is_for_this_computer(address):
                self.add_error(
                    key, gettext("It must begin with https://, or anyone could forge it.")
                )


class LinkForm(NewCourseForm):
    course = forms.ChoiceField(label=_("Link it to"))
    field_order = ["course"]

    def __init__(self, own: QuerySet[Course], data: Any, title: str) -> None:
        super().__init__(data, initial={"title": title[:80]})
        self.own = {str(each.uid): each for each in own}
        field: Any = self.fields["course"]
        field.choices = [
            (NEW, gettext("A new, empty course")),
            (EXAMPLE, gettext("A new course from the four-week example, starting today")),
            *self.own.items(),
        ]

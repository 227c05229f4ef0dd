import json
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db import models
from django.forms import model_to_dict
from django.http import HttpRequest
from django.utils.translation import gettext

from games.accounts.models import digest_of
from games.catalog.entries import why_it_must_stay
from games.catalog.models import Actor, Lesson, Policy, PolicySet, Sequence, Server
from games.core.validation import as_field_errors
from server_sim.errors import InputError


class Indented(json.JSONEncoder):
    def __init__(self, **options: Any) -> None:
        options["indent"] = 2
        super().__init__(**options)


class EntryForm(forms.ModelForm):  # type: ignore[type-arg]
    """Refuses to save over a version that is newer than the one it was opened with."""

    opened_as = forms.CharField(widget=forms.HiddenInput, required=False)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._stored = digest_of(repr(model_to_dict(self.instance))) if self.instance.pk else ""
        self.fields["opened_as"].initial = self._stored

    def clean(self) -> dict[str, Any]:
        super().clean()
        opened_as = self.cleaned_data.pop("opened_as", "")
        if self._stored and opened_as and opened_as != self._stored:
            cause = gettext("Not saved: a newer version was saved after you opened this one.")
            raise forms.ValidationError(cause)
        return self.cleaned_data


class EntryAdmin(admin.ModelAdmin):  # type: ignore[type-arg]
    form = EntryForm
    prepopulated_fields = {"slug": ["name"]}
    search_fields = ["name", "slug"]
    save_as = True
    formfield_overrides = {models.JSONField: {"encoder": Indented}}

    def save_related(self, request: HttpRequest, *args: Any, **kwargs: Any) -> None:
        """A warning and no refusal, since mending a lesson may take two edits."""
        super().save_related(request, *args, **kwargs)
        for lesson in Lesson.objects.all():
            try:
                lesson.rules()
            except InputError as error:
                text = gettext("“%(lesson)s” cannot be played until this is mended: %(why)s")
                why = error.problems[0].render(gettext)
                self.message_user(request, text % {"lesson": lesson, "why": why}, messages.WARNING)


@admin.register(Server)
class ServerAdmin(EntryAdmin):
    list_display = ["name", "cores", "memory_gb", "scheduler", "when_memory_is_full"]


@admin.register(Actor)
class ActorAdmin(EntryAdmin):
    list_display = ["name", "work", "workers", "worker_memory_gb"]


@admin.register(Policy)
class PolicyAdmin(EntryAdmin):
    list_display = ["name", "kind", "applies_to", "price"]


@admin.register(PolicySet, Sequence)
class DocumentAdmin(EntryAdmin):
    list_display = ["name", "owner"]


class LessonForm(EntryForm):
    def clean(self) -> dict[str, Any]:
        """The levers are saved after the lesson, so the model cannot check them itself."""
        super().clean()
        fields = dict(self.cleaned_data)
        is_moved = {"slug", "owner"} & set(self.changed_data)
        if self.instance.pk and is_moved and (reason := why_it_must_stay(self.instance)):
            cause = gettext("Its slug and its owner cannot be changed. %(why)s")
            raise forms.ValidationError(cause % {"why": reason.render(gettext)})
        if not self.errors:
            levers = fields.pop("levers")
            with as_field_errors(("rounds", "levers"), otherwise="settings"):
                rules = Lesson(**fields).rules(levers)
            with as_field_errors(fields, otherwise="settings"):
                Lesson.schema.parse(Lesson(**fields).about() | {"rules": rules})
        return self.cleaned_data


@admin.register(Lesson)
class LessonAdmin(EntryAdmin):
    form = LessonForm
    list_display = ["name", "owner", "server", "rounds", "move_seconds"]
    formfield_overrides = {
        **EntryAdmin.formfield_overrides,
        models.ManyToManyField: {"widget": forms.CheckboxSelectMultiple},
    }

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        deleted, counts, lacking, protected = super().get_deleted_objects(objs, request)
        in_use = [reason.render(gettext) for lesson in objs if (reason := why_it_must_stay(lesson))]
        return deleted, counts, lacking, [*protected, *in_use]

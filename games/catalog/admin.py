from typing import Any

from django import forms
from django.contrib import admin

from games.catalog.models import Actor, Lesson, Policy, Server
from games.stored import as_field_errors


class EntryAdmin(admin.ModelAdmin):  # type: ignore[type-arg]
    prepopulated_fields = {"slug": ["name"]}
    search_fields = ["name", "slug"]
    save_as = True


@admin.register(Server)
class ServerAdmin(EntryAdmin):
    list_display = ["name", "cores", "memory_gb", "scheduler", "when_memory_is_full"]


@admin.register(Actor)
class ActorAdmin(EntryAdmin):
    list_display = ["name", "work", "workers", "worker_memory_gb"]


@admin.register(Policy)
class PolicyAdmin(EntryAdmin):
    list_display = ["name", "kind", "applies_to", "price"]


class LessonForm(forms.ModelForm):  # type: ignore[type-arg]
    def clean(self) -> dict[str, Any]:
        """The levers are saved after the lesson, so the model cannot check them itself."""
        super().clean()
        fields = dict(self.cleaned_data)
        if not self.errors:
            levers = fields.pop("levers")
            with as_field_errors(("rounds", "levers"), otherwise="settings"):
                Lesson(**fields).rules(levers)
        return self.cleaned_data


@admin.register(Lesson)
class LessonAdmin(EntryAdmin):
    form = LessonForm
    list_display = ["name", "server", "rounds", "move_seconds"]
    filter_horizontal = ["levers"]

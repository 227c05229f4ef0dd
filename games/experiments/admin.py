from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from games.experiments.models import Run


@admin.register(Run)
class RunAdmin(admin.ModelAdmin):  # type: ignore[type-arg]
    list_display = ["title", "kind", "owner", "status", "created_at"]
    list_filter = ["status", "kind"]
    search_fields = ["title"]
    readonly_fields = [
        *("kind", "queue", "seed", "code_version", "status"),
        *("progress", "error", "attempt", "finished_at"),
    ]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Run]:
        return super().get_queryset(request).filter(whole=None)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

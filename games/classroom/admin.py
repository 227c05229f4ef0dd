"""For looking and for repairs. An edit here changes the row alone: nothing is scored again."""

from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from games.classroom.models import Group, Message, Move, Part, Player, Room, Round, Seat
from games.classroom.services.rooms.deleting import delete_room


class MadeByPlay(admin.ModelAdmin):  # type: ignore[type-arg]
    def has_add_permission(self, request: HttpRequest) -> bool:
        return False


class PartOfAGroup(MadeByPlay):
    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        """Only along with its group or room, since a game cannot go on without it."""
        page = request.resolver_match.url_name if request.resolver_match else ""
        on_own_page = str(page).startswith(f"classroom_{self.opts.model_name}_")
        return not on_own_page and super().has_delete_permission(request, obj)


@admin.register(Room)
class RoomAdmin(MadeByPlay):
    list_display = ["title", "code", "owner", "status", "created_at"]
    list_filter = ["status"]
    search_fields = ["title", "code"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Room]:
        return super().get_queryset(request).filter(is_hidden=False)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """The rooms alone. Listing their every move would hold up any class that is playing."""
        rooms = [str(room) for room in objs]
        return rooms, {Room._meta.verbose_name_plural: len(rooms)}, set(), []

    def delete_model(self, request: HttpRequest, obj: Room) -> None:
        delete_room(obj.pk)

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Room]) -> None:
        for room in queryset:
            delete_room(room.pk)

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        # The console changes the status, along with the seats and timers that go with it.
        fixed = ["status", "paused_at"]
        begun = [*fixed, "seed", "is_lockstep", "hints"]
        return fixed if obj.status == Room.Status.LOBBY else begun


@admin.register(Part)
class PartAdmin(PartOfAGroup):
    list_display = ["__str__", "room", "number", "started_at"]
    search_fields = ["room__title", "room__code"]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        fixed = ["room", "number", "started_at", "ended_at"]
        return [*fixed, "contents"] if obj.started_at else fixed


@admin.register(Message)
class MessageAdmin(MadeByPlay):
    readonly_fields = ["group", "player", "role", "round_number", "sent_at"]
    list_display = ["text", "player__nickname", "sent_at"]
    search_fields = ["text", "group__room__code"]


@admin.register(Player)
class PlayerAdmin(PartOfAGroup):
    readonly_fields = ["room", "removed"]
    list_display = ["nickname", "room", "last_seen", "removed"]
    search_fields = ["nickname", "room__code"]


class SeatInline(admin.TabularInline):  # type: ignore[type-arg]
    model = Seat
    raw_id_fields = ["player"]
    readonly_fields = ["role"]
    can_delete = False
    max_num = 0


@admin.register(Group)
class GroupAdmin(MadeByPlay):
    readonly_fields = ["room", "part", "treatment"]
    list_display = ["__str__", "room", "round_number", "finished"]
    search_fields = ["room__title", "room__code"]
    inlines = [SeatInline]


@admin.register(Round)
class RoundAdmin(PartOfAGroup):
    readonly_fields = ["group", "number"]
    list_display = ["__str__", "group", "group__room", "levers", "need"]
    list_select_related = ["group__room"]
    search_fields = ["group__room__title", "group__room__code"]


@admin.register(Move)
class MoveAdmin(PartOfAGroup):
    readonly_fields = ["round", "role"]
    list_display = ["__str__", "round", "player__nickname", "workers", "nice", "lever", "source"]
    list_filter = ["source", "role"]
    list_select_related = ["round", "player"]
    raw_id_fields = ["player"]
    search_fields = ["round__group__room__title", "round__group__room__code"]

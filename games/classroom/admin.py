"""For looking and for repairs. An edit here changes the row alone: nothing is scored again."""

from django.contrib import admin

from games.classroom.models import Group, Move, Player, Room, Round, Seat


@admin.register(Room)
class RoomAdmin(admin.ModelAdmin):  # type: ignore[type-arg]
    list_display = ["title", "code", "owner", "status", "created_at"]
    list_filter = ["status"]
    search_fields = ["title", "code"]
    # The console changes these, along with the seats and timers that go with them.
    readonly_fields = ["status", "paused_at"]


@admin.register(Player)
class PlayerAdmin(admin.ModelAdmin):  # type: ignore[type-arg]
    list_display = ["nickname", "room", "last_seen", "removed"]
    raw_id_fields = ["room"]
    search_fields = ["nickname", "room__code"]


class SeatInline(admin.TabularInline):  # type: ignore[type-arg]
    model = Seat
    raw_id_fields = ["player"]
    can_delete = False
    max_num = 3


@admin.register(Group)
class GroupAdmin(admin.ModelAdmin):  # type: ignore[type-arg]
    list_display = ["__str__", "room", "round_number", "finished"]
    raw_id_fields = ["room"]
    search_fields = ["room__title", "room__code"]
    inlines = [SeatInline]


@admin.register(Round)
class RoundAdmin(admin.ModelAdmin):  # type: ignore[type-arg]
    list_display = ["__str__", "group", "group__room", "levers", "need"]
    list_select_related = ["group__room"]
    raw_id_fields = ["group"]
    search_fields = ["group__room__title", "group__room__code"]


@admin.register(Move)
class MoveAdmin(admin.ModelAdmin):  # type: ignore[type-arg]
    list_display = ["__str__", "round", "player", "workers", "nice", "lever", "source"]
    list_filter = ["source", "role"]
    list_select_related = ["round", "player"]
    raw_id_fields = ["round", "player"]
    search_fields = ["round__group__room__title", "round__group__room__code"]

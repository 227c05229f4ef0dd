"""A teacher's rooms."""

from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.contrib.auth.views import redirect_to_login
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from frontend import throttling
from frontend.forms.rooms import BotsForm, RoomForm
from frontend.presenters import debriefing, room_questions
from frontend.presenters.lessons import briefings
from frontend.presenters.links import invitation, join_link, page_of
from frontend.responses import reason_for
from frontend.slow_requests import FILES, run_in_pool
from frontend.views import history_item
from frontend.visitors import visitor_of
from games.catalog import lesson_lookup
from games.classroom.exports import participation, research, rounds
from games.classroom.models import Part, Player, Room
from games.classroom.queries import live_games
from games.classroom.queries.groups import load_groups
from games.classroom.realtime import snapshots
from games.classroom.services import debriefs
from games.classroom.services.rooms import privacy
from games.core import sql
from games.courses.models import Course
from server_sim.errors import RefusedError


@login_required
def new_room(request: HttpRequest) -> HttpResponse:
    form = RoomForm(visitor_of(request), request.POST or None, request.GET.dict())
    bots = BotsForm(request.POST or None)
    if form.is_valid() and bots.is_valid():
        try:
            room = form.open_room(bots.lineup())
        except RefusedError as refusal:
            form.add_error(None, reason_for(refusal))
        else:
            return redirect("console", room.uid)
    return render(request, "pages/new_room.html", {"form": form, "bots": bots})


@never_cache
def console(request: HttpRequest, uid: str) -> HttpResponse:
    if detour := _to_sign_in(request, uid):
        return detour
    room = history_item.own(request, Room, uid)
    if saved := history_item.save_labels(request, room):
        return saved
    context = history_item.history_item_context(request, room) | {"room": room}
    if not (link := join_link(request, room)):
        return review_page(request, room, context)
    has_questions = room.question_sets.exists()
    context |= {
        "tables": [*_tables(room), *participation.TABLE_NAMES, *["answers"] * has_questions],
        "files": [research.NAME],
        "course": Course.objects.filter(activities__room=room).first(),
        "words": {"statuses": dict(Room.Status.choices), "times": Player.Time.choices},
        "lessons": lesson_lookup.lessons_of(visitor_of(request)),
    }
    return render(request, "pages/console.html", context | _invitation(request, room, link))


@never_cache
def projector(request: HttpRequest, uid: str) -> HttpResponse:
    if detour := _to_sign_in(request, uid):
        return detour
    room = history_item.own(request, Room, uid)
    if not (link := join_link(request, room)):
        raise Http404
    return render(
        request, "pages/projector.html", {"room": room, **_invitation(request, room, link)}
    )


@never_cache
def debrief(request: HttpRequest, uid: str) -> HttpResponse:
    """A lesson that is under way is debriefed as far as it had got when the page was opened."""
    room = history_item.own(request, Room, uid)
    part = part_in_query(request, room)
    awaited = part.debrief if "waiting" in request.GET else None
    run = awaited or debriefs.debrief_run(part.pk)
    found = debriefs.result_of(run)
    treatments = debriefing.for_the_teacher(room, part, found) if found else []
    context = {
        "room": room,
        "part": part,
        "parts": room.parts_worth_listing().exclude(started_at=None),
        "run": run,
        "treatments": treatments,
        "shown": {
            "briefings": briefings(part),
            "treatments": [each["shown"] for each in treatments],
            "so_far": debriefing.so_far(room.pk),
            "beliefs": room_questions.asked_about(part),
        },
        "groups": part.groups.all(),
    }
    return render(request, f"pages/{'live_' if part.setup.live else ''}debrief.html", context)


@never_cache
def review(request: HttpRequest, uid: str) -> HttpResponse:
    room, is_nameless = history_item.own(request, Room, uid), "nameless" in request.GET
    return review_page(request, room, {"is_nameless": is_nameless}, for_others=is_nameless)


@require_POST
def co_teachers(request: HttpRequest, uid: str) -> HttpResponse:
    room = history_item.as_owner(request, Room, uid)
    try:
        if name := request.POST.get("remove"):
            privacy.remove_co_teacher(room, name)
        else:
            privacy.add_co_teacher(room, request.POST.get("username", "")[:150])
    except RefusedError as refusal:
        messages.error(request, reason_for(refusal))
        return redirect("console", uid)
    return redirect(f"{page_of(room)}#co-teachers")


@require_POST
def anonymise(request: HttpRequest, uid: str) -> HttpResponse:
    privacy.anonymise(history_item.as_owner(request, Room, uid).pk)
    messages.success(request, _("The room is anonymised."))
    return redirect("console", uid)


def review_page(
    request: HttpRequest, room: Room, more: dict[str, Any], *, for_others: bool = False
) -> HttpResponse:
    part = part_in_query(request, room)
    numbers = {str(number): number for number in part.groups.values_list("number", flat=True)}
    if (asked := request.GET.get("group", next(iter(numbers), ""))) not in numbers:
        raise Http404
    [table] = load_groups(part.groups.filter(number=numbers[asked]))
    chat = () if for_others else table.group.messages.select_related("player")
    group: dict[str, Any] = snapshots.GroupSnapshot(table).for_onlooker() | {
        "history": snapshots.GroupHistories([table]).history(table, None),
        "chat": list(map(snapshots.chat_message, chat)),
        "briefing": briefings(part)[table.group.treatment - 1],
    }
    names = rounds.nicknames(room, for_others=for_others)
    for seat in group["seats"].values():
        seat["name"] = names.get(seat["player"])
    context = more | {
        "room": room,
        "part": part,
        "parts": room.parts_worth_listing().exclude(started_at=None),
        "group": group,
        "numbers": numbers.values(),
        "tables": _tables(room),
    }
    if not part.setup.live:
        return render(request, "pages/review.html", context)
    film = run_in_pool(FILES, live_games.replay_frames, sql.get(Part, part.pk), numbers[asked])
    return render(request, "pages/live_review.html", context | {"film": film})


def _tables(room: Room) -> list[str]:
    is_live = {bool(part.setup.live) for part in room.parts.all()}
    return [
        *["moves", "summary", "predictions"] * (False in is_live),
        *["deeds", "scores"] * (True in is_live),
        "levers",
    ]


def part_in_query(request: HttpRequest, room: Room) -> Part:
    """One that has begun; by default the latest."""
    begun = {str(part.number): part for part in room.parts.exclude(started_at=None)}
    if (part := begun.get(request.GET.get("part", str(room.part_number)))) is None:
        raise Http404
    return part


def _invitation(request: HttpRequest, room: Room, link: str) -> dict[str, object]:
    # The class is likely to be on the teacher's network.
    throttling.remember_code_is_known(request, room)
    return invitation(request, link, f"?key={throttling.join_key(room)}")


def _to_sign_in(request: HttpRequest, uid: str) -> HttpResponse | None:
    is_own = Room.open_to(visitor_of(request)).filter(uid=uid).exists()
    return None if is_own or request.user.is_authenticated else redirect_to_login(request.path)

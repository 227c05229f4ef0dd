"""Reading, trying, editing and passing on lessons and sequences."""

import json
from pathlib import Path
from typing import Any

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.http import content_disposition_header
from django.utils.text import slugify
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache

from frontend.forms.history import FileForm
from frontend.forms.rooms import BotsForm
from frontend.presenters import schema_forms
from frontend.presenters.debriefing import verdict_in_words
from frontend.presenters.lessons import briefing, translated
from frontend.presenters.links import page_of_entry, share_link
from frontend.responses import reason_for
from frontend.uploads import parse_upload
from frontend.visitors import visitor_of
from games.accounts.models import Visitor
from games.catalog import entries, lesson_lookup, sequences
from games.catalog.models import Lesson, Reusable, Sequence
from games.experiments import runs
from server_sim import lessons
from server_sim.errors import InputError, RefusedError
from server_sim.io.documents import MAX_BYTES
from server_sim.lessons.questions import WrittenQuestion
from server_sim.play.choices import role_of


@never_cache
def index(request: HttpRequest) -> HttpResponse:
    visitor = visitor_of(request)
    cards, courses = [], []
    for row in lesson_lookup.lessons_of(visitor):
        try:
            cards.append(_card(row, lesson_lookup.playable(row)))
        except RefusedError as refusal:
            cards.append({"row": row, "story": reason_for(refusal)})
    for course in entries.visible(Sequence, visitor):
        try:
            courses.append((course, _timeline(course, visitor)))
        except RefusedError:
            courses.append((course, {}))
    return render(request, "pages/lessons.html", {"cards": cards, "courses": courses})


@never_cache
def lesson_page(request: HttpRequest, uid: str) -> HttpResponse:
    row = get_object_or_404(entries.visible(Lesson, visitor_of(request)), uid=uid)
    return render(request, "pages/lesson.html", lesson_context(row) | _own(request, row))


def lesson_context(row: Lesson) -> dict[str, Any]:
    lesson = lesson_lookup.playable(row)
    run = lesson_lookup.claim_check(row.pk) if lesson.claim else None
    return _card(row, lesson) | {
        "briefing": briefing(lesson),
        "questions": list(map(translated, lesson.questions)),
        "roles": list(dict.fromkeys(map(role_of, lesson.rules.seats))),
        "bots": BotsForm(),
        "check": run,
        "verdict": verdict_in_words(runs.result_of(run)) if run and run.is_complete else None,
    }


def export(request: HttpRequest, uid: str) -> HttpResponse:
    return as_file(get_object_or_404(entries.visible(Lesson, visitor_of(request)), uid=uid))


def as_file(row: Lesson) -> HttpResponse:
    text = json.dumps(lesson_lookup.playable(row).to_json(), indent=2, ensure_ascii=False)
    name = f"{slugify(row.name, allow_unicode=True) or 'lesson'}.json"
    headers = {"Content-Disposition": content_disposition_header(True, name) or ""}
    return HttpResponse(text, content_type="application/json", headers=headers)


@login_required
def import_file(request: HttpRequest) -> HttpResponse:
    files = request.FILES if request.method == "POST" else None
    form = FileForm(
        files,
        _("Lesson file"),
        _("JSON, as it is exported, or the same in YAML or TOML."),
        MAX_BYTES,
    )
    if form.is_valid():
        file = form.cleaned_data["file"]
        try:
            lesson = parse_upload(lessons.Lesson, file).check_size()
        except InputError as error:
            form.show(error)
        else:
            name = lesson.name if "name" in lesson.model_fields_set else Path(file.name).stem[:80]
            return redirect(
                page_of_entry(entries.create(Lesson, visitor_of(request), name, lesson))
            )
    return render(request, "pages/lesson_import.html", {"form": form})


@never_cache
@login_required
def edit_lesson(request: HttpRequest, uid: str) -> HttpResponse:
    row = get_object_or_404(entries.owned(Lesson, visitor_of(request)), uid=uid)
    lesson = lesson_lookup.playable(row)
    texts = [lesson.story, *lesson.questions, *(lever.name for lever in lesson.rules.levers)]
    context = _editing(row, lesson.to_json(), texts) | {"forms": schema_forms.lesson_forms()}
    return render(request, "pages/lesson_edit.html", context)


@never_cache
def sequence_page(request: HttpRequest, uid: str) -> HttpResponse:
    visitor = visitor_of(request)
    row = get_object_or_404(entries.visible(Sequence, visitor), uid=uid)
    context = sequence_context(row) | _own(request, row)
    context["left_out"] = _("Whoever copies it also gets copies of your own lessons in it.")
    return render(request, "pages/sequence.html", context)


def sequence_context(row: Sequence) -> dict[str, Any]:
    timeline = _timeline(row, Visitor("", row.owner_id))
    for card in (card for stop in timeline["stops"] for card in stop["played"] if card["claim"]):
        card["claim_is"] = lesson_lookup.claim_status(card["row"])
    return {"row": row, **timeline}


@never_cache
@login_required
def edit_sequence(request: HttpRequest, uid: str | None = None) -> HttpResponse:
    visitor = visitor_of(request)
    row = get_object_or_404(entries.owned(Sequence, visitor), uid=uid) if uid else None
    offered = [(each.slug, str(each)) for each in lesson_lookup.lessons_of(visitor)]
    spec: dict[str, Any] = (
        row.spec() if row else {"steps": [{"lessons": [offered[0][0]], "practice": True}]}
    )
    texts = [spec.get("introduction", ""), *(step.get("note", "") for step in spec["steps"])]
    schemas = sequences.Sequence, sequences.Step, lessons.Lesson
    forms = schema_forms.described(*schemas, question=WrittenQuestion) | {"offered": offered}
    return render(
        request, "pages/sequence_edit.html", _editing(row, spec, texts) | {"forms": forms}
    )


def _card(row: Lesson, lesson: lessons.Lesson) -> dict[str, Any]:
    return {
        "row": row,
        "lesson": lesson,
        "story": translated(lesson.story),
        "seats": [(seat, role_of(seat)) for seat in lesson.rules.seats],
        "minutes": lesson.minutes(),
        "claim": lesson.claimed and lesson.claimed.statement.render(_),
    }


def _timeline(row: Sequence, visitor: Visitor) -> dict[str, Any]:
    sequence = sequences.Sequence.parse(row.contents)
    minute, stops = sequence.opening_minutes, []
    for stop in lesson_lookup.resolve_steps(row, visitor):
        played = [
            _card(each, lesson) | {"questions": list(map(translated, lesson.questions))}
            for each, lesson in zip(stop.rows, stop.lessons, strict=True)
        ]
        stops.append(
            {"at": minute, "stop": stop, "note": translated(stop.step.note), "played": played}
        )
        minute += stop.minutes + stop.step.talk_minutes
    return {"introduction": translated(sequence.introduction), "stops": stops, "minutes": minute}


def _own(request: HttpRequest, row: Reusable) -> dict[str, Any]:
    return {"is_editable": not row.is_preset, "share_link": share_link(request, row)}


def _editing(row: Reusable | None, spec: dict[str, Any], texts: list[str]) -> dict[str, Any]:
    """A shipped text is edited in the teacher's language. Left alone, it stays in every one."""
    words = {text: translated(text) for text in texts}
    entry = {"id": row and row.uid, "name": row and row.name, "spec": spec, "words": words}
    entry["revision"] = row and row.revision
    return {"entry": entry, "row": row}

from typing import Any

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from frontend.api.catalog import entry_out
from frontend.presenters import schema_forms
from frontend.presenters.links import page_of_entry, share_link
from frontend.visitors import remembered_visitor, visitor_of
from games.catalog import entries
from games.catalog.models import Reusable

# The heading of the list, and of a new one.
_WORDS = {
    "policy-sets": (gettext_lazy("Policy sets"), gettext_lazy("New policy set")),
    "servers": (gettext_lazy("Servers"), gettext_lazy("New server")),
    "actors": (gettext_lazy("Jobs"), gettext_lazy("New job")),
}


@never_cache
def catalog(request: HttpRequest) -> HttpResponse:
    sections = [
        (kind, *words, map(entry_out, entries.visible(entries.KINDS[kind], visitor_of(request))))
        for kind, words in _WORDS.items()
    ]
    return render(request, "pages/catalog.html", {"sections": sections})


@never_cache
def new_entry(request: HttpRequest, kind: str) -> HttpResponse:
    context = _context(_model(kind), None) | {"heading": _WORDS[kind][1], "is_editable": True}
    return render(request, "pages/entry.html", context)


@never_cache
def entry_page(request: HttpRequest, kind: str, uid: str) -> HttpResponse:
    entry = get_object_or_404(entries.visible(_model(kind), visitor_of(request)), uid=uid)
    own = {"is_editable": not entry.is_preset, "share_link": share_link(request, entry)}
    return render(request, "pages/entry.html", _context(type(entry), entry) | own)


def shared_entry(request: HttpRequest, entry: Reusable) -> HttpResponse:
    return render(request, "pages/entry.html", _context(type(entry), entry) | {"is_shared": True})


@require_POST
def copy(request: HttpRequest, kind: str, uid: str) -> HttpResponse:
    visible = entries.visible(_model(kind, entries.KINDS), visitor_of(request))
    return copy_of(request, get_object_or_404(visible, uid=uid))


def copy_of(request: HttpRequest, entry: Reusable) -> HttpResponse:
    made = entries.copy(entry, remembered_visitor(request))
    is_edited_apart = type(made) in entries.TEACHERS_KINDS.values()
    return redirect(page_of_entry(made) + "edit/" * is_edited_apart)


@require_POST
def share(request: HttpRequest, kind: str, uid: str) -> HttpResponse:
    (entry := _own(request, kind, uid)).set_shared("withdraw" not in request.POST)
    return redirect(page_of_entry(entry))


@require_POST
def delete(request: HttpRequest, kind: str, uid: str) -> HttpResponse:
    entries.delete(entry := _own(request, kind, uid))
    messages.success(request, _("“%(name)s” is deleted.") % {"name": entry})
    return redirect("catalog" if kind in entries.PARTS else "lessons")


def _context(model: type[Reusable], entry: Reusable | None) -> dict[str, Any]:
    if entry:
        # The editor could not draw a policy whose plugin is not loaded.
        entry.schema.parse(entry.spec())
    shown = {"kind": entries.kind_of(model), **(entry_out(entry).model_dump() if entry else {})}
    return {"entry": shown, "heading": str(entry), "forms": schema_forms.forms()}


def _own(request: HttpRequest, kind: str, uid: str) -> Reusable:
    return get_object_or_404(
        entries.owned(_model(kind, entries.KINDS), visitor_of(request)), uid=uid
    )


def _model(kind: str, among: dict[str, type[Reusable]] = entries.PARTS) -> type[Reusable]:
    if kind not in among:
        raise Http404
    return among[kind]

"""What the owner of a room or a run can do with it: label, share, export and delete."""

from typing import Any
from uuid import UUID

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from frontend.forms.history import LabelsForm
from frontend.presenters.links import page_of, share_link
from frontend.responses import download
from frontend.visitors import visitor_of
from games.classroom.models import Room
from games.experiments.models import Run
from games.history import services
from games.labels.models import HistoryItem


def save_labels(request: HttpRequest, item: HistoryItem) -> HttpResponse | None:
    """The page itself takes the form, so a mistake loses nothing. None unless it was saved."""
    if not (form := LabelsForm(item, request.POST or None)).is_valid():
        return None
    item.relabel(form.labels)
    messages.success(request, _("Saved."))
    # A script that saves before it sends another form must leave the message for that page.
    return HttpResponse(status=204) if "only-save" in request.GET else redirect(page_of(item))


def history_item_context(request: HttpRequest, item: HistoryItem) -> dict[str, Any]:
    """For `components/keeping.html`."""
    form = LabelsForm(item, request.POST or None)
    shown = {"item": item, "labels": form, "share_link": share_link(request, item)}
    return shown | {"is_owner": item.is_owned_by(visitor_of(request))}


def export(request: HttpRequest, model: type[HistoryItem], uid: str, name: str) -> HttpResponseBase:
    return download(own(request, model, uid), name)


@require_POST
def share(request: HttpRequest, model: type[HistoryItem], uid: str) -> HttpResponse:
    item = as_owner(request, model, uid)
    services.share(item, "withdraw" not in request.POST)
    return redirect(f"{page_of(item)}#keeping")


@require_POST
def delete(request: HttpRequest, model: type[HistoryItem], uid: str) -> HttpResponse:
    item = as_owner(request, model, uid)
    services.delete(item)
    messages.success(request, _("“%(name)s” is deleted.") % {"name": item.title})
    return redirect("history" if model is Room else "runs")


def own(request: HttpRequest, model: type[HistoryItem], uid: str) -> Any:
    """Or co-taught."""
    return get_object_or_404(model.open_to(visitor_of(request)), uid=uid)


def as_owner(request: HttpRequest, model: type[HistoryItem], uid: str) -> Any:
    return services.require_owner(own(request, model, uid), visitor_of(request))


def runs_in_query(request: HttpRequest, most: int) -> list[Run]:
    """The visitor's own runs that `?run=` names."""
    try:
        return [own(request, Run, str(UUID(uid))) for uid in request.GET.getlist("run")[:most]]
    except ValueError:
        raise Http404 from None

"""Adding a machine, its dashboard, and its settings."""

import secrets
from datetime import UTC, datetime
from importlib.resources import files
from typing import Any

from django import forms
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from frontend.forms.machines import JobForm, MachineForm, MarkForm, SharingForm
from frontend.presenters.links import link_to_machine, page_of, page_of_entry, site_address
from frontend.responses import reason_for, redirect_showing, take_shown
from frontend.slow_requests import FILES, UPLOADS, run_in_pool
from frontend.visitors import remembered_visitor, visitor_of
from games.core.validation import as_field_errors
from games.machines import dashboard, services, sources, spans
from games.machines.models import Machine
from games.machines.thinning import DAYS_KEPT
from games.monitor.sending import TOKEN_VARIABLE
from server_sim.errors import InputError, RefusedError
from server_sim.i18n import phrase
from server_sim.traces.advice.summary import own_rule_in_words

UNIT = "server-sim-monitor.service"


@never_cache
def index(request: HttpRequest) -> HttpResponse:
    visitor = visitor_of(request)
    form = MachineForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        machine, token = services.create(visitor, form.cleaned_data["name"])
        return _showing_token(request, machine, token)
    listed = [
        (each, dashboard.now_of(sources.Stored(each, is_own=True)))
        for each in Machine.open_to(visitor)
    ]
    return render(request, "pages/machines/index.html", {"form": form, "machines": listed})


@never_cache
def dashboard_page(request: HttpRequest, key: str) -> HttpResponse:
    source, action = _source(request, key), request.POST.get("action")
    mark = MarkForm(request.POST if action == "mark" and source.own else None, source.today)
    if mark.is_valid() and source.own:
        services.mark_change(source.own, mark.cleaned_data["day"], mark.rule)
        return redirect(f"{request.path}#rules")
    if action == "unmark" and source.own:
        source.own.changes.filter(day=_day(request)).delete()
        return redirect(f"{request.path}#rules")
    if action in ("best_rule", "lesson", "did_it_work"):
        try:
            return redirect(_handed_on(request, source, action))
        except RefusedError as refusal:
            messages.warning(request, reason_for(refusal))
        except InputError as error:
            cause = error.problems[0].cause.render(_)
            messages.warning(request, _("That cannot be done: %(why)s.") % {"why": cause})
        # A browser would keep the old fragment, and scroll past the message.
        return redirect(f"{request.get_full_path()}#top")
    context = {
        "machine": source,
        "is_demo": key == sources.DEMO,
        "job": JobForm(),
        "mark": mark,
        "changes": [(day, own_rule_in_words(rule).render(_)) for day, rule in source.changes()],
        "days_kept": DAYS_KEPT,
    }
    response = render(request, "pages/machines/dashboard.html", context)
    response["X-Robots-Tag"] = "noindex"
    return response


def _handed_on(request: HttpRequest, source: sources.Source, action: str) -> str:
    """Returns the address of what was made of the machine's samples."""
    visitor = remembered_visitor(request)
    if action == "did_it_work":
        return page_of(run_in_pool(UPLOADS, spans.did_it_work, visitor, source, _day(request)))
    if action == "lesson":
        lesson = run_in_pool(UPLOADS, spans.lesson_of, visitor, source, _span(request.POST))
        return page_of_entry(lesson)
    return page_of(run_in_pool(UPLOADS, spans.best_rule, visitor, source, _span(request.POST)))


@never_cache
def advice(request: HttpRequest, key: str) -> HttpResponse:
    """The part of the dashboard that has the form and its answer."""
    source, form = _source(request, key), JobForm(request.GET)
    context: dict[str, Any] = {"job": form}
    if form.is_valid():
        try:
            with as_field_errors(form.fields):
                context["advice"] = dashboard.advice_on(source, form.job)
        except forms.ValidationError as error:
            form.add_error(None, error)
        except RefusedError as refusal:
            form.add_error(None, reason_for(refusal))
    return render(request, "components/worker_advice.html", context)


@never_cache
def scenario(request: HttpRequest, key: str) -> JsonResponse:
    try:
        made = run_in_pool(FILES, spans.scenario_for, _source(request, key), _span(request.GET))
    except RefusedError as refusal:
        return JsonResponse({"detail": reason_for(refusal)}, status=409)
    return JsonResponse(made.model_dump(mode="json", exclude_defaults=True))


@never_cache
def settings_page(request: HttpRequest, uid: str) -> HttpResponse:
    machine, action = _own(request, uid), request.POST.get("action")
    if action == "token" and machine.owner_id:
        return _showing_token(request, machine, services.replace_token(machine))
    shared = "named" if machine.shows_names else "unnamed"
    sharing = SharingForm(
        request.POST if action == "share" else None,
        initial={"sharing": shared if machine.share_token else "private"},
    )
    naming = MachineForm(request.POST if action == "rename" else None, initial={"name": machine})
    if sharing.is_valid():
        chosen = sharing.cleaned_data["sharing"]
        services.change(machine, is_shared=chosen != "private", shows_names=chosen == "named")
        return redirect(f"{request.path}#sharing")
    if naming.is_valid():
        services.change(machine, name=naming.cleaned_data["name"])
        return redirect(request.path)
    context = {
        "machine": machine,
        "now": dashboard.now_of(sources.Stored(machine, is_own=True)),
        "heard_at": datetime.fromtimestamp(machine.sampled_until, UTC),
        "sharing": sharing,
        "naming": naming,
        "share_link": link_to_machine(request, machine.share_token),
        "site": site_address(request) + reverse("home").rstrip("/"),
        "unit": files("games.monitor").joinpath(UNIT).read_text(encoding="utf-8"),
        "variable": TOKEN_VARIABLE,
        **take_shown(request, request.get_full_path()),
    }
    return render(request, "pages/machines/settings.html", context)


@require_POST
def delete(request: HttpRequest, uid: str) -> HttpResponse:
    services.delete(machine := _own(request, uid))
    messages.success(request, _("“%(name)s” is deleted.") % {"name": machine.name})
    return redirect("machines")


def _showing_token(request: HttpRequest, machine: Machine, token: str) -> HttpResponse:
    """At an address of its own, so that a page that waits for a sample does not use it up."""
    page = f"{reverse('machine-settings', args=[machine.uid])}?new={secrets.token_hex(4)}"
    return redirect_showing(request, page, token=token)


def _own(request: HttpRequest, uid: str) -> Machine:
    return get_object_or_404(Machine.open_to(visitor_of(request)), uid=uid)


def _source(request: HttpRequest, key: str) -> sources.Source:
    if (source := sources.find(visitor_of(request), key)) is None:
        raise Http404
    return source


def _span(given: Any) -> dashboard.Span:
    try:
        return dashboard.Span.parse({key: given.get(key) or None for key in ("seconds", "end")})
    except InputError as error:
        cause = phrase("Bad message: %(why)s", why=error.problems[0].render(_))
        raise RefusedError("illegal", cause) from None


def _day(request: HttpRequest) -> Any:
    try:
        return forms.DateField().clean(request.POST.get("day"))
    except forms.ValidationError:
        raise Http404 from None

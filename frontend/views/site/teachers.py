"""An administrator's list of teachers. The server sends no mail, so links are passed on by hand."""

from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache

from frontend.forms.accounts import InvitationForm
from frontend.presenters.links import site_address
from frontend.responses import redirect_showing, take_shown
from games.accounts import invitations


@never_cache
@login_required
def teachers(request: HttpRequest) -> HttpResponse:
    if not request.user.is_superuser:
        raise PermissionDenied
    sent = {key: value.replace("\0", "") for key, value in request.POST.dict().items()}
    # Not oneself, so that there is always an administrator left.
    others = User.objects.exclude(pk=request.user.pk or 0)
    if (form := InvitationForm(request.POST if "label" in sent else None)).is_valid():
        token = invitations.invite(**form.cleaned_data)
        return _showing_link(request, token, form.cleaned_data["label"])
    if name := sent.get("reset"):
        token = invitations.reset_password(get_object_or_404(others, username=name))
        return _showing_link(request, token, name)
    if sent.keys() & {"close", "reopen", "withdraw"}:
        others.filter(username=sent.get("close", "")).update(is_active=False)
        others.filter(username=sent.get("reopen", "")).update(is_active=True)
        invitations.still_open().filter(digest=sent.get("withdraw", "")).delete()
        return redirect("teachers")
    context = {
        "form": form,
        **take_shown(request, "teachers"),
        "teachers": User.objects.order_by("-is_active", "username"),
        "invitations": invitations.still_open(),
    }
    return render(request, "pages/teachers.html", context)


def _showing_link(request: HttpRequest, token: str, label: str) -> HttpResponse:
    link = site_address(request) + reverse("setup", args=[token])
    return redirect_showing(request, "teachers", link=link, label=label)

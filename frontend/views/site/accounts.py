from typing import Any

from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.contrib.auth.views import LoginView
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache

from frontend import throttling
from frontend.forms.accounts import (
    ChangePasswordForm,
    NewPasswordForm,
    NewTeacherForm,
    SignInForm,
    TokenForm,
)
from frontend.responses import notice, reason_for, redirect_showing, take_shown
from frontend.visitors import visitor_of
from games.accounts import invitations, tokens
from games.accounts.models import ApiToken
from games.history import cleanup
from server_sim.errors import RefusedError


class SignIn(LoginView):
    template_name = "pages/sign_in.html"
    authentication_form = SignInForm
    extra_context = {"has_teacher": lambda: User.objects.exists()}

    def form_valid(self, form: Any) -> HttpResponse:
        return _signed_in(self.request, super().form_valid(form))


@never_cache
def setup(request: HttpRequest, token: str) -> HttpResponse:
    if not (invitation := invitations.find(token)):
        text = _("It works once, and for a limited time. Sign in, or get a new link.")
        return notice(request, _("This link no longer works"), text, 410)
    data, known = request.POST or None, invitation.user
    form: Any = NewPasswordForm(known, data) if known else NewTeacherForm(data)
    if form.is_valid():
        teacher = form.save(commit=False)
        try:
            invitations.accept(invitation, teacher)
        except RefusedError as refusal:
            form.add_error(None, reason_for(refusal))
        else:
            login(request, teacher)
            return _signed_in(request, redirect("history" if known else "new-room"))
    page = "pages/password.html" if known else "pages/setup.html"
    return render(request, page, {"form": form, "teacher": known})


@never_cache
@login_required
def password(request: HttpRequest) -> HttpResponse:
    teacher: Any = request.user
    form = ChangePasswordForm(teacher, request.POST or None)
    if form.is_valid():
        update_session_auth_hash(request, form.save())
        messages.success(request, _("Your password is changed. Other browsers are signed out."))
        return redirect("account")
    return render(request, "pages/password.html", {"form": form, "teacher": teacher})


@never_cache
@login_required
def account(request: HttpRequest) -> HttpResponse:
    own = ApiToken.objects.filter(user=request.user.pk or 0)
    if revoked := request.POST.get("revoke"):
        own.filter(digest=revoked.replace("\0", "")).delete()
        return redirect("account")
    if (form := TokenForm(request.POST or None)).is_valid():
        token = tokens.create(request.user.pk or 0, form.cleaned_data["name"])
        return redirect_showing(request, "account", token=token)
    context = {"form": form, "tokens": own, **take_shown(request, "account")}
    return render(request, "pages/account.html", context)


def _signed_in(request: HttpRequest, response: HttpResponse) -> HttpResponse:
    cleanup.adopt_visitors_items(visitor_of(request))
    throttling.remember_browser(response, request.user.get_username())
    return response

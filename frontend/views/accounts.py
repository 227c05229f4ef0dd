from django.contrib.auth import login
from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.contrib.auth.views import LoginView
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache

from frontend.forms.accounts import FirstTeacherForm, SignInForm, TokenForm
from frontend.views.responses import notice, reason_for
from games.accounts import invitations, tokens
from games.accounts.models import ApiToken
from server_sim.errors import RefusedError

sign_in = LoginView.as_view(
    template_name="pages/sign_in.html",
    authentication_form=SignInForm,
    extra_context={"has_teacher": lambda: User.objects.exists()},
)


@never_cache
def setup(request: HttpRequest, token: str) -> HttpResponse:
    if not invitations.is_open(token):
        text = _(
            "It works once, and only until the server is restarted. Sign in, or use the newest."
        )
        return notice(request, _("This link no longer works"), text, 410)
    form = FirstTeacherForm(request.POST or None)
    if form.is_valid():
        teacher = form.save(commit=False)
        try:
            invitations.accept(token, teacher)
        except RefusedError as refusal:
            form.add_error(None, reason_for(refusal))
        else:
            login(request, teacher)
            return redirect("new-room")
    return render(request, "pages/setup.html", {"form": form})


@never_cache
@login_required
def account(request: HttpRequest) -> HttpResponse:
    own = ApiToken.objects.filter(user=request.user.pk or 0)
    if revoked := request.POST.get("revoke"):
        own.filter(digest=revoked.replace("\0", "")).delete()
        return redirect("account")
    form, token = TokenForm(request.POST or None), None
    if form.is_valid():
        form, token = TokenForm(), tokens.create(request.user.pk or 0, form.cleaned_data["name"])
    return render(request, "pages/account.html", {"form": form, "token": token, "tokens": own})

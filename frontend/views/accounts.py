from django.contrib.auth import login
from django.contrib.auth.models import User
from django.contrib.auth.views import LoginView
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache

from frontend.forms.accounts import FirstTeacherForm, SignInForm
from frontend.views.responses import notice, reason_for
from games.accounts import invitations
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

"""The administrator's choice to let phones reach a `serve` on their own computer."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from frontend.responses import redirect_within_the_site
from games.embedded import phone_access
from server_sim.errors import InputError


@login_required
@require_POST
def choose(request: HttpRequest) -> HttpResponse:
    """With no `address`, phones are kept out again."""
    if not request.user.is_superuser:
        raise PermissionDenied
    if access := phone_access.current:
        try:
            if address := request.POST.get("address"):
                access.open(address)
                messages.success(request, _("Phones on this network can now join."))
            else:
                access.close()
        except InputError as error:
            messages.error(request, error.problems[0].render(_))
    return redirect_within_the_site(request.POST.get("next", ""), "account")

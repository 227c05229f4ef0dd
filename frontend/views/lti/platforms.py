"""An administrator registering Canvas, Moodle or another platform."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache

from frontend.forms.lti import PlatformForm
from frontend.presenters.links import site_address
from games.lti import linking
from games.lti.models import Platform


@never_cache
@login_required
def page(request: HttpRequest, pk: int | None = None) -> HttpResponse:
    if not getattr(request.user, "is_superuser", False):
        raise PermissionDenied
    platform = None if pk is None else get_object_or_404(Platform, pk=pk)
    if platform and "delete" in request.POST:
        linking.unlink(platform.links.all())
        platform.delete()
        return redirect("platforms")
    if (form := PlatformForm(request.POST or None, instance=platform)).is_valid():
        form.save()
        messages.success(request, _("Saved."))
        return redirect("platforms")
    site = site_address(request)
    addresses = [
        (_("Tool URL, redirect URI and deep linking URL"), site + reverse("lti-launch")),
        (_("Initiate login URL"), site + reverse("lti-login")),
        (_("Public keyset (JWK) URL"), site + reverse("lti-keys")),
    ]
    context: dict[str, object] = {
        "form": form,
        "platform": platform,
        "platforms": Platform.objects.all(),
    }
    context |= {"addresses": addresses, "lacks_tls": not site.startswith("https:")}
    return render(request, "pages/lti/platforms.html", context)

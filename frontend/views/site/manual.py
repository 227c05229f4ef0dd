from django.http import FileResponse, Http404, HttpRequest, HttpResponseBase
from django.shortcuts import render

from frontend.presenters import manual


def page(request: HttpRequest, name: str = manual.CONTENTS) -> HttpResponseBase:
    if not (file := manual.files().get(name)):
        raise Http404
    if file.suffix != ".md":
        return FileResponse(file.open("rb"))
    context = {"page": manual.rendered(file), "is_the_contents": name == manual.CONTENTS}
    return render(request, "pages/manual.html", context)

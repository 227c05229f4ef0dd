"""Finding a course for one of its teachers, or for one of its students."""

from collections.abc import Callable
from functools import wraps
from urllib.parse import urlencode
from uuid import UUID

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.cache import never_cache

from frontend.visitors import visitor_of
from games.courses.models import Activity, Course

View = Callable[..., HttpResponseBase]


def for_teachers(view: View) -> View:
    """The view is given the course in place of its id."""
    return _given(view, lambda own, uid: get_object_or_404(own, uid=uid))


def for_teachers_of_assignment(view: View) -> View:
    assignments = Activity.assignments
    return _given(view, lambda own, uid: get_object_or_404(assignments(), course__in=own, uid=uid))


def _given(view: View, find: Callable[..., object]) -> View:
    @never_cache
    @login_required
    @wraps(view)
    def with_it(request: HttpRequest, uid: UUID, **more: object) -> HttpResponseBase:
        return view(request, find(Course.open_to(visitor_of(request)), uid), **more)

    return with_it


def to_sign_in(request: HttpRequest, course: Course) -> HttpResponse:
    """For a student. They come back to this page afterwards."""
    return redirect(f"{reverse('enrol', args=[course.code])}?{urlencode({'next': request.path})}")

"""A course's settings and teachers, and what is done with it when the term is over."""

from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.utils.translation import gettext as _

from frontend.forms.courses import ClassForm, CopyForm, CourseForm
from frontend.presenters.courses import on_the_clock
from frontend.responses import reason_for
from frontend.views.courses.access import for_teachers
from frontend.visitors import visitor_of
from games.courses.models import Activity, Course
from games.courses.services import copying, courses, privacy
from games.history.services import require_owner
from games.lti import linking
from games.lti.models import CourseLink
from server_sim.errors import InputError, RefusedError


@for_teachers
def page(request: HttpRequest, course: Course) -> HttpResponse:
    if action := request.POST.get("action"):
        require_owner(course, visitor_of(request))
        try:
            return _as_owner(request, course, action) or redirect("course-settings", course.uid)
        except RefusedError as refusal:
            messages.error(request, reason_for(refusal))
            return redirect("course-settings", course.uid)
    form = CourseForm(request.POST or None, initial=courses.CourseSettings.of(course).to_json())
    if form.is_valid():
        courses.configure(course, form.settings)
        messages.success(request, _("Saved."))
        return redirect("course-settings", course.uid)
    context = {"course": course, "form": form, "is_owner": course.is_owned_by(visitor_of(request))}
    context["platform_link"] = CourseLink.objects.filter(course=course).first()
    return render(request, "pages/courses/settings.html", context)


def _as_owner(request: HttpRequest, course: Course, action: str) -> HttpResponse | None:
    username, links = (
        request.POST.get("username", "")[:150],
        CourseLink.objects.filter(course=course),
    )
    if action == "add-teacher":
        courses.add_teacher_named(course, username)
    elif action == "remove-teacher":
        courses.remove_teacher(course, username)
    elif action == "unlink":
        linking.unlink(links)
    elif action == "anonymise":
        privacy.anonymise(course)
        linking.unlink(links)
        messages.success(request, _("The course is anonymised."))
    elif action == "delete":
        privacy.delete(course)
        linking.unlink(links)
        messages.success(request, _("“%(name)s” is deleted.") % {"name": course.title})
        return redirect("courses")
    return None


@for_teachers
def copy(request: HttpRequest, course: Course) -> HttpResponse:
    usual = {"title": course.title, "first_day": timezone.now().date()}
    if (form := CopyForm(request.POST or None, initial=usual)).is_valid():
        try:
            made = copying.copy(course, visitor_of(request), **form.cleaned_data)
        except InputError as error:
            form.add_error(None, error.problems[0].render(_))
        else:
            return redirect("course", made.uid)
    return render(request, "pages/courses/copy.html", {"course": course, "form": form})


@for_teachers
def of_class(request: HttpRequest, course: Course, key: UUID) -> HttpResponse:
    activity = get_object_or_404(Activity.listed_in(course).exclude(room=None), uid=key)
    initial = {name: f"{getattr(activity, name):g}" for name in courses.Weights.model_fields}
    initial["planned_at"] = on_the_clock(activity.opens_at, course) or ""
    if (form := ClassForm(course, request.POST or None, initial)).is_valid():
        courses.configure_class(activity, form.weights, form.moment)
        return redirect("course", course.uid)
    return render(
        request, "pages/courses/class.html", {"course": course, "activity": activity, "form": form}
    )

"""A teacher's courses: the list, one course's plan, and its gradebook."""

from collections import Counter

from django.contrib.auth.decorators import login_required
from django.contrib.auth.views import redirect_to_login
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.gzip import gzip_page

from frontend.forms.courses import ExampleCourseForm, NewCourseForm
from frontend.presenters import courses as presented
from frontend.presenters.links import enrol_link, page_of_activity
from frontend.responses import download_of_course
from frontend.views.courses.access import for_teachers
from frontend.visitors import visitor_of
from games.courses import example
from games.courses.models import Course
from games.courses.queries.gradebook import gradebook
from games.courses.services import courses
from games.lti import sync
from games.lti.models import CourseLink
from server_sim.lessons import shipped_lessons

MAX_REFUSALS_SHOWN = 20


@never_cache
@login_required
def index(request: HttpRequest) -> HttpResponse:
    teacher, form = visitor_of(request), NewCourseForm(request.POST or None)
    if form.is_valid():
        return redirect("course", courses.create(teacher, form.settings).uid)
    own = Course.open_to(teacher).annotate(
        size=Count("students", filter=Q(students__has_left=False))
    )
    return render(
        request, "pages/courses/index.html", {"form": form, "courses": own.order_by("-created_at")}
    )


@never_cache
def example_page(request: HttpRequest) -> HttpResponse:
    """Anyone can read the guide."""
    if request.method == "POST" and not request.user.is_authenticated:
        return redirect_to_login(request.path)
    usual = {"title": _("Sharing a server"), "first_day": timezone.now().date()}
    form = ExampleCourseForm(request.POST or None, initial=usual)
    if form.is_valid():
        course = example.create(visitor_of(request), form.settings, form.cleaned_data["first_day"])
        return redirect("course", course.uid)
    lessons = shipped_lessons()
    weeks = [
        {
            "week": week,
            "in_class": [lessons[slug].name for slug in week.lessons],
            "at_home": [
                (lessons[step["lesson"]].name, step["roles"])
                for step in week.homework
                if "lesson" in step
            ],
        }
        for week in example.WEEKS
    ]
    return render(request, "pages/courses/example.html", {"form": form, "weeks": weeks})


@for_teachers
def overview(request: HttpRequest, course: Course) -> HttpResponse:
    book, now = gradebook(course), timezone.now()
    entries = []
    for at, column in enumerate(book.columns):
        counts = Counter(row.cells[at].status for row in book.rows)
        entries.append(
            {
                "column": column,
                "activity": column.activity,
                "page": page_of_activity(column.activity),
                "done": counts["done"] + counts["late"],
                "has_opened": column.activity.opens_at <= now,
            }
        )
    context = {"course": course, "entries": entries, "size": len(book.rows)}
    context |= {"link": enrol_link(request, course), **platform_context(course)}
    return render(request, "pages/courses/overview.html", context)


@gzip_page
@for_teachers
def gradebook_page(request: HttpRequest, course: Course) -> HttpResponse:
    if "sync" in request.POST:
        for link in CourseLink.objects.filter(course=course):
            sync.sync_now(link)
        return redirect("gradebook", course.uid)
    shown = presented.gradebook_json(course, gradebook(course)) | {"course": str(course.uid)}
    context = {"course": course, "shown": shown, **platform_context(course)}
    return render(request, "pages/courses/gradebook.html", context)


@for_teachers
def export(request: HttpRequest, course: Course, name: str) -> HttpResponseBase:
    return download_of_course(course, name)


def platform_context(course: Course) -> dict[str, object]:
    """For `components/platform_status.html`."""
    if (
        link := CourseLink.objects.filter(course=course).select_related("platform").first()
    ) is None:
        return {}
    refused = sync.refused_grades(link).select_related("student", "line_item__activity__room")
    return {
        "platform_link": link,
        "is_sending": sync.is_under_way(link),
        "refused_count": refused.count(),
        "refused": refused[:MAX_REFUSALS_SHOWN],
    }

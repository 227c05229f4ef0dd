"""Signing in after a launch, in a tab where our cookies are our own."""

from django.contrib.auth import login
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache

from frontend.forms.lti import EXAMPLE, LinkForm
from frontend.presenters.courses import page_for_a_student
from frontend.presenters.links import page_of, page_of_activity
from frontend.responses import notice
from frontend.visitors import sign_in_student, student_in, visitor_of
from games.accounts.models import Visitor
from games.courses import example
from games.courses.models import Course
from games.courses.services import courses
from games.lti import launches, linking
from games.lti.claims import Launch
from games.lti.models import CourseLink, Login, TeacherAccount


@never_cache
def enter(request: HttpRequest, ticket: str) -> HttpResponse:
    """A browser becomes someone new only when its user says so, since a ticket can be passed on."""
    pending, launch = launches.launch_with(ticket)
    if link := linking.link_of(pending.platform, launch):
        return (_as_teacher if launch.teaches else _as_student)(request, pending, launch, link)
    if launch.teaches:
        return _link_course(request, pending, launch)
    text = _("Your teacher has not set this course up in Server Commons yet.")
    return notice(request, _("Nothing here yet"), text, 404)


def _as_student(
    request: HttpRequest, pending: Login, launch: Launch, link: CourseLink
) -> HttpResponse:
    student = linking.student_for(link, launch)
    if request.method != "POST" and student_in(request, link.course) != student:
        return _ask(request, student.name, link)
    launches.use_up(pending)
    sign_in_student(request, student)
    activity = linking.activity_of(link, launch)
    return (
        redirect(page_for_a_student(activity)) if activity else redirect("study", link.course.uid)
    )


def _as_teacher(
    request: HttpRequest, pending: Login, launch: Launch, link: CourseLink
) -> HttpResponse:
    teaches_it = Course.open_to(visitor_of(request)).filter(pk=link.course_id).exists()
    if request.method != "POST" and not teaches_it:
        return _ask(request, launch.name or _("a teacher"), link)
    launches.use_up(pending)
    if not teaches_it:
        courses.add_teacher(link.course, teacher := linking.teacher_for(link.platform, launch))
        login(request, teacher)
    activity = linking.activity_of(link, launch)
    return redirect(page_of_activity(activity) if activity else page_of(link.course))


def _link_course(request: HttpRequest, pending: Login, launch: Launch) -> HttpResponse:
    accounts = TeacherAccount.objects.filter(platform=pending.platform, lti_user_id=launch.user_id)
    known = request.user.pk or accounts.values_list("user", flat=True).first()
    own = Course.open_to(Visitor("", known)).filter(link=None, is_anonymised=False)
    form = LinkForm(own, request.POST or None, launch.context_title)
    if not form.is_valid():
        context = {"form": form, "launch": launch, "platform": pending.platform}
        return render(request, "pages/lti/link_course.html", context)
    with transaction.atomic():
        launches.use_up(pending)
        if not request.user.is_authenticated:
            login(request, linking.teacher_for(pending.platform, launch))
        choice, teacher = form.cleaned_data["course"], visitor_of(request)
        if (course := form.own.get(choice)) is None:
            settings = form.settings.changed(enrolment=Course.Enrolment.PERSONAL)
            if choice == EXAMPLE:
                course = example.create(teacher, settings, timezone.now().date())
            else:
                course = courses.create(teacher, settings)
        linking.link(pending.platform, launch, course)
    return redirect(page_of(course))


def _ask(request: HttpRequest, name: str, link: CourseLink) -> HttpResponse:
    context = {"name": name, "title": link.course.title}
    return render(request, "pages/courses/continue_as.html", context)

from django.contrib import admin
from django.contrib.auth.views import LogoutView
from django.urls import URLPattern, path
from django.utils.translation import gettext_lazy as _
from django.views.generic import RedirectView
from django.views.i18n import set_language

from frontend.api.app import api
from frontend.presenters import navigation
from frontend.views import (
    catalog,
    history,
    history_item,
    labs,
    lessons,
    logs,
    machines,
    runs,
    sandbox,
    shared,
    solver,
    story,
)
from frontend.views.classroom import phone_check, play, questions, rehearsal, rooms
from frontend.views.courses import (
    assignments,
    course_settings,
    courses,
    homework,
    roster,
    signing_in,
    studying,
)
from frontend.views.lti import entering, launching, platforms
from frontend.views.site import accounts, home, languages, manual, phone_access, status, teachers
from games.classroom.models import Room
from games.experiments.models import Run
from games.labels.models import HistoryItem

admin.site.site_header = admin.site.site_title = _("Server Commons")

handler403 = home.forbidden
handler404 = home.not_found


def _keeping(page: str, model: type[HistoryItem]) -> list[URLPattern]:
    views = {
        "share/": history_item.share,
        "delete/": history_item.delete,
        "<str:name>": history_item.export,
    }
    return [path(page + end, view, {"model": model}) for end, view in views.items()]  # type: ignore[call-overload]


def _owning(page: str, **given: str) -> list[URLPattern]:
    views = {"copy/": catalog.copy, "share/": catalog.share, "delete/": catalog.delete}
    return [path(page + end, view, given) for end, view in views.items()]


urlpatterns = [
    path("", home.home, name="home"),
    path("learn/", home.section, {"section": navigation.LEARN}, name="learn"),
    path("teach/", home.section, {"section": navigation.TEACH}, name="teach"),
    path("run-a-server/", home.section, {"section": navigation.RUN}, name="run-a-server"),
    path("story/", story.chapter, name="story"),
    path("story/<slug:slug>/", story.chapter, name="chapter"),
    path("help/", manual.page, name="help"),
    path("help/<path:name>", manual.page),
    path("healthz", status.healthz),
    path("status/", status.page, name="status"),
    path("status.json", status.as_json),
    path("translations.js", languages.javascript_catalog, name="translations"),
    path("language/", set_language, name="language"),
    path("setup/<str:token>/", accounts.setup, name="setup"),
    path("sign-in/", accounts.SignIn.as_view(), name="sign-in"),
    path("sign-out/", LogoutView.as_view(), name="sign-out"),
    path("account/", accounts.account, name="account"),
    path("account/phones/", phone_access.choose, name="phone-access"),
    path("account/password/", accounts.password, name="password"),
    path("teachers/", teachers.teachers, name="teachers"),
    path("rehearsal/", rehearsal.page, name="rehearsal"),
    path("join/<str:code>/", play.join, name="join"),
    path("play/", play.play_now, name="play-now"),
    path("play/<uuid:uid>/", play.play, name="play"),
    path("play/<uuid:uid>/summary/", play.summary),
    path("play/<uuid:uid>/questions/", questions.panel),
    path("enrol/<str:code>/", signing_in.enrol, name="enrol"),
    path("me/<str:code>/", signing_in.personal_link, name="personal-link"),
    path("study/<uuid:uid>/", studying.course_page, name="study"),
    path("study/<uuid:uid>/play/", studying.own_play, name="own-play"),
    path("homework/<uuid:uid>/", homework.page, name="homework"),
    path("courses/", courses.index, name="courses"),
    path("courses/example/", courses.example_page, name="example-course"),
    path("courses/<uuid:uid>/", courses.overview, name="course"),
    path("courses/<uuid:uid>/gradebook/", courses.gradebook_page, name="gradebook"),
    path("courses/<uuid:uid>/settings/", course_settings.page, name="course-settings"),
    path("courses/<uuid:uid>/copy/", course_settings.copy, name="copy-course"),
    path("courses/<uuid:uid>/classes/<uuid:key>/", course_settings.of_class, name="class-settings"),
    path("courses/<uuid:uid>/assignments/new/", assignments.new, name="new-assignment"),
    path("courses/<uuid:uid>/students/", roster.index, name="students"),
    path("courses/<uuid:uid>/students/codes/", roster.code_slips, name="code-slips"),
    path("courses/<uuid:uid>/students/links.csv", roster.links_file, name="personal-links"),
    path("courses/<uuid:uid>/students/<int:pk>/", roster.student_page, name="student"),
    path("courses/<uuid:uid>/students/<int:pk>/<str:name>", roster.export),
    path("courses/<uuid:uid>/<str:name>", courses.export, name="course-file"),
    path("assignments/<uuid:uid>/", assignments.progress, name="assignment"),
    path("assignments/<uuid:uid>/edit/", assignments.edit),
    path("assignments/<uuid:uid>/debrief/", assignments.debrief, name="homework-debrief"),
    path("assignments/<uuid:uid>/delete/", assignments.delete),
    path("lti/", platforms.page, name="platforms"),
    path("lti/<int:pk>/", platforms.page, name="platform"),
    path("lti/keys/", launching.keys, name="lti-keys"),
    path("lti/login/", launching.log_in, name="lti-login"),
    path("lti/launch/", launching.launch, name="lti-launch"),
    path("lti/choose/<slug:ticket>/", launching.choose, name="lti-choose"),
    path("lti/enter/<slug:ticket>/", entering.enter, name="lti-enter"),
    path("check/", phone_check.teachers_side, name="phone-check"),
    path("check/<slug:token>/", phone_check.phones_side, name="probe"),
    path("check/<slug:token>/progress/", phone_check.progress, name="probe-progress"),
    path("lessons/", lessons.index, name="lessons"),
    path("lessons/import/", lessons.import_file, name="lesson-import"),
    path("lessons/<uuid:uid>/", lessons.lesson_page, name="lesson"),
    path("lessons/<uuid:uid>/edit/", lessons.edit_lesson),
    path("lessons/<uuid:uid>/lesson.json", lessons.export),
    *_owning("lessons/<uuid:uid>/", kind="lessons"),
    path("sequences/new/", lessons.edit_sequence, name="new-sequence"),
    path("sequences/<uuid:uid>/", lessons.sequence_page, name="sequence"),
    path("sequences/<uuid:uid>/edit/", lessons.edit_sequence),
    *_owning("sequences/<uuid:uid>/", kind="sequences"),
    path("rooms/", history.games, name="history"),
    path("rooms/new/", rooms.new_room, name="new-room"),
    path("rooms/<uuid:uid>/", rooms.console, name="console"),
    path("rooms/<uuid:uid>/review/", rooms.review, name="review"),
    path("rooms/<uuid:uid>/projector/", rooms.projector, name="projector"),
    path("rooms/<uuid:uid>/debrief/", rooms.debrief, name="debrief"),
    path("rooms/<uuid:uid>/rationality/", solver.fit_room, name="rationality"),
    path("rooms/<uuid:uid>/co-teachers/", rooms.co_teachers),
    path("rooms/<uuid:uid>/anonymise/", rooms.anonymise),
    *_keeping("rooms/<uuid:uid>/", Room),
    path("sandbox/", sandbox.sandbox, name="sandbox"),
    path("sandbox/scaling/", sandbox.scaling, name="scaling"),
    path("sandbox/file/", sandbox.from_file, name="scenario-file"),
    path("solver/", solver.question, {"kind": "solution"}, name="solver"),
    path("solver/threats/", solver.question, {"kind": "trigger"}, name="threats"),
    path("solver/policies/", solver.question, {"kind": "advice"}, name="advice"),
    path("solver/tournament/", solver.question, {"kind": "tournament"}, name="tournament"),
    path("logs/", logs.index, name="logs"),
    path("logs/sample/", logs.try_sample, name="sample-log"),
    path("logs/sample.csv", logs.sample_file, name="sample-file"),
    path("logs/<uuid:uid>/", logs.log_page, name="log"),
    path("logs/<uuid:uid>/delete/", logs.delete),
    path("machines/", machines.index, name="machines"),
    path("machines/<uuid:uid>/settings/", machines.settings_page, name="machine-settings"),
    path("machines/<uuid:uid>/settings/delete/", machines.delete),
    path("machines/<slug:key>/", machines.dashboard_page, name="machine"),
    path("machines/<slug:key>/advice/", machines.advice),
    path("machines/<slug:key>/scenario.json", machines.scenario),
    path("labs/", labs.index, name="labs"),
    path("labs/<slug:name>/", labs.lab_page, name="lab"),
    path("labs/<slug:name>/<str:file>", labs.sample, name="lab-sample"),
    path("catalog/", catalog.catalog, name="catalog"),
    path("catalog/<slug:kind>/new/", catalog.new_entry, name="new-entry"),
    path("catalog/<slug:kind>/<uuid:uid>/", catalog.entry_page, name="entry"),
    *_owning("catalog/<slug:kind>/<uuid:uid>/"),
    path("runs/", history.simulations, name="runs"),
    path("runs/compare/", runs.compare, name="compare"),
    path("runs/<uuid:uid>/", runs.run_page, name="run"),
    path("runs/<uuid:uid>/cancel/", runs.cancel),
    path("runs/<uuid:uid>/repeat/", runs.repeat),
    path("runs/<uuid:uid>/lesson/", logs.lesson_from_replay),
    *_keeping("runs/<uuid:uid>/", Run),
    path("imports/", history.import_file, name="import"),
    path("imports/<uuid:uid>/", history.importing, name="importing"),
    path("shared/<slug:token>/", shared.page, name="shared"),
    path("shared/<slug:token>/copy/", shared.copy),
    path("shared/<slug:token>/<str:name>", shared.export),
    path("api/v1/", api.urls),
    # One sign-in page, so that its limit on guesses holds for the admin too.
    path("admin/login/", RedirectView.as_view(pattern_name="sign-in", query_string=True)),
    path("admin/", admin.site.urls),
]

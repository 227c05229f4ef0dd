"""Uploading a job log, checking how it was read, and asking which rule it calls for."""

from datetime import UTC, datetime, timedelta
from io import BytesIO
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from frontend.forms.history import FileForm
from frontend.forms.log_question import ChangeForm, QuestionForm
from frontend.forms.logs import ReadingForm
from frontend.presenters.links import page_of, page_of_entry
from frontend.slow_requests import UPLOADS, run_in_pool
from frontend.views import history_item
from frontend.visitors import remembered_visitor, visitor_of
from games.experiments import runs
from games.experiments.models import Run
from games.logs import services, storage
from games.logs.models import Log
from games.logs.run_kinds import replay
from games.logs.run_kinds.replay_display import shown_usage
from games.logs.run_kinds.survey import Survey
from server_sim import quantities
from server_sim.errors import InputError
from server_sim.traces import example_log
from server_sim.traces.advice import report
from server_sim.traces.advice.follow_up import shows_waits
from server_sim.traces.advice.request import Model
from server_sim.traces.readers.rows import SACCT_COMMAND

MAX_REPLAYS_SHOWN = 10

_ACTIONS = ("advise", "lesson", "follow_up")


@never_cache
def index(request: HttpRequest) -> HttpResponse:
    visitor = visitor_of(request)
    largest = storage.largest_upload(visitor)
    hint = _(
        "From Slurm, PBS, Grid Engine, LSF, pidstat, atop or server-sim record, or SWF, CSV or "
        "xlsx. Up to %(limit)s MB, and it may be gzipped."
    )
    files = request.FILES if request.method == "POST" else None
    form = FileForm(files, _("Job log"), hint % {"limit": largest // 10**6}, largest)
    if form.is_valid():
        file = form.cleaned_data["file"]
        try:
            return redirect("log", storage.store(remembered_visitor(request), file.name, file).uid)
        except InputError as error:
            form.show(error)
    context = {"form": form, "logs": Log.of_jobs(visitor), "sacct": SACCT_COMMAND}
    return render(request, "pages/logs.html", context | {"days_kept": settings.KEEP_VISITORS_DAYS})


@require_POST
def try_sample(request: HttpRequest) -> HttpResponse:
    log = storage.store(
        remembered_visitor(request), example_log.NAME, BytesIO(example_log.sample_log())
    )
    return redirect("log", log.uid)


def sample_file(request: HttpRequest) -> FileResponse:
    return FileResponse(
        BytesIO(example_log.sample_log()), as_attachment=True, filename=example_log.NAME
    )


@never_cache
def log_page(request: HttpRequest, uid: str) -> HttpResponse:
    log = _own(request, uid)
    run = services.survey_of(log)
    if not run.is_complete:
        return render(request, "pages/log.html", {"log": log, "survey_run": run})
    survey: Survey = runs.result_of(run)
    action = request.POST.get("action")
    reading = ReadingForm(survey.columns, log.reading, request.POST if action == "read" else None)
    if reading.is_valid():
        services.survey_of(log, reading.reading)
        return redirect("log", log.uid)
    context = {"log": log, "survey": survey, "reading": reading}
    if survey.problem or not survey.account:
        said = survey.problem.render(_) if survey.problem else ""
        problem, command, _rest = said.partition(SACCT_COMMAND)
        context |= {"problem": problem.rstrip(), "sacct": command}
        return render(request, "pages/log.html", context)

    return _asking(request, log, survey, context | _understood(survey))


def _asking(
    request: HttpRequest, log: Log, survey: Survey, context: dict[str, Any]
) -> HttpResponse:
    visitor, action, account = visitor_of(request), request.POST.get("action"), survey.account
    assert account is not None
    named = (each for each in history_item.runs_in_query(request, 1) if each.kind in services.KINDS)
    replays = list(services.replays_of(visitor, log)[:MAX_REPLAYS_SHOWN])
    earlier = next((runs.parameters_of(each).question for each in (*named, *replays)), None)
    said = request.POST.get("model") or request.GET.get("model") or (earlier and earlier.model)
    is_a_queue = said == "queue" if said else account.is_of_a_queue
    model: Model = "queue" if is_a_queue else "sharing"
    form = QuestionForm(survey, model, earlier, request.POST if action in _ACTIONS else None)
    others = Log.of_jobs(visitor).exclude(pk=log.pk)
    change = ChangeForm(survey, model, others, request.POST if action == "follow_up" else None)
    if form.is_valid() and action == "advise":
        return redirect(page_of(services.start_replay(visitor, log, form.question)))
    if form.is_valid() and action == "lesson":
        lesson = run_in_pool(UPLOADS, services.lesson_of_log, visitor, log, form.question)
        return redirect(page_of_entry(lesson))
    if form.is_valid() and change.is_valid() and (question := change.question_with(form.question)):
        when = change.cleaned_data["changed_on"], change.cleaned_data.get("other_log")
        return redirect(page_of(services.start_follow_up(visitor, log, question, *when)))
    context |= {
        "question": form,
        "change": shows_waits(account, model) and change,
        "replays": replays,
    }
    return render(request, "pages/log.html", context)


@require_POST
def delete(request: HttpRequest, uid: str) -> HttpResponse:
    log = _own(request, uid)
    storage.delete(log)
    messages.success(request, _("“%(name)s” is deleted.") % {"name": log.name})
    return redirect("lab", log.lab) if log.lab else redirect("logs")


@require_POST
@login_required
def lesson_from_replay(request: HttpRequest, uid: str) -> HttpResponse:
    if (run := history_item.own(request, Run, uid)).kind != replay.KIND.name:
        raise Http404
    return redirect(page_of_entry(services.lesson_of_replay(visitor_of(request), run)))


def replay_context(run: Run, asked: replay.ReplayParameters) -> dict[str, Any]:
    """For a follow-up too."""
    is_kept = Log.objects.filter(uid=asked.log, owner=run.owner_id, visitor=run.visitor).exists()
    page, is_advice = (
        f"{reverse('log', args=[asked.log])}?run={run.uid}",
        run.kind == replay.KIND.name,
    )
    following_up = f"{page}&follow_up#did-it-work"
    return {
        "log_script": f"commons/logs/{'replay' if is_advice else 'follow-up'}-page.js",
        "is_replay": is_advice,
        "form_page": is_kept and (f"{page}#question" if is_advice else following_up),
        "following_up": is_kept and is_advice and following_up,
        "is_gone": not is_kept,
        "link_shows": _("A link shows numbers in place of the users’ names.") if is_advice else "",
        "key_to_names": is_advice and run.share_token and key_to_names(run.share_token),
    }


def key_to_names(token: str) -> str:
    """What a read-only link must also have, to show the users' names."""
    return salted_hmac("names in a shared replay", token, algorithm="sha256").hexdigest()[:24]


def _own(request: HttpRequest, uid: str) -> Log:
    return get_object_or_404(Log.open_to(visitor_of(request)), uid=uid)


def _understood(survey: Survey) -> dict[str, Any]:
    account, usage = survey.account, survey.usage
    assert account is not None
    assert usage is not None

    def when(seconds: float) -> str:
        if usage.origin is None:
            return f"+{timedelta(seconds=round(seconds))}"
        return f"{datetime.fromtimestamp(usage.origin + seconds, UTC):%Y-%m-%d %H:%M:%S}"

    def clock(seconds: float) -> str:
        minutes, second = divmod(round(seconds), 60)
        return f"{minutes // 60}:{minutes % 60:02}:{second:02}"

    return {
        "account": account,
        "format": report.FORMATS[account.format].render(_),
        "time_covered": quantities.duration(usage.seconds / 60).render(_),
        "left_out": [
            (is_a_job, each.reason.render(_), each)
            for is_a_job, listed in ((True, account.skipped), (False, account.other_rows))
            for each in listed
        ],
        "notes": [note.render(_) for note in account.notes],
        "jobs": [(job, when(job.submit), clock(job.runtime)) for job in survey.first_jobs],
        "usage": shown_usage(usage).model_dump(mode="json"),
    }

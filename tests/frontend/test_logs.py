import gzip
import json
import random
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from games.catalog.models import Lesson
from games.experiments import runs
from games.experiments.models import Document, Run
from games.history import cleanup
from games.logs import storage
from games.logs.models import Log, Piece
from tests.support.api import api, problems_of
from tests.support.logs import TWO_USERS
from tests.support.queue_logs import CHANGED_ON, queue_log

pytestmark = pytest.mark.django_db(transaction=True)

AS_A_PAGE = {"X-CSRFToken": "the test client is let through"}


@pytest.fixture
def upload(client, work):
    def upload(content=TWO_USERS, name="jobs.csv"):
        file = SimpleUploadedFile(name, content.encode() if isinstance(content, str) else content)
        response = client.post("/logs/", {"file": file}, follow=True)
        work()
        return response.redirect_chain[-1][0] if response.redirect_chain else response

    return upload


def advice_on(client, page, work, **question):
    run_page = client.post(page, {"action": "advise", **question})["Location"]
    work()
    return run_page


def test_a_script_uploads_names_the_columns_and_gets_advice(client, teacher, work):
    client.force_login(teacher)
    file = SimpleUploadedFile("jobs.gz", gzip.compress(TWO_USERS.partition("\n")[2].encode()))
    log = "logs/" + client.post("/api/v1/logs", {"file": file}, headers=AS_A_PAGE).json()["id"]
    work()
    assert "name the 5 columns" in api(client, "get", log).json()["problem"]
    api(client, "put", f"{log}/reading", {"columns": "user,submit,cores,runtime,-"})
    work()
    found = api(client, "get", log).json()
    assert (found["problem"], found["jobs_used"], found["usage"]["heavy"]["users"]) == (None, 3, 1)
    assert list(problems_of(api(client, "post", f"{log}/replays", {"cores": 0}))) == ["cores"]
    run = api(client, "post", f"{log}/replays", {"cores": 32}).json()["id"]
    work()
    assert api(client, "get", f"runs/{run}/result").json()["recommended"] == "per_user"
    lesson = api(client, "post", f"{log}/lesson", {"cores": 24}).json()
    assert lesson["spec"]["rules"]["server"]["cores"] == 24


def test_a_file_of_many_pieces_comes_back_as_it_was(upload):
    content = random.Random(1).randbytes(3 * storage.PIECE_BYTES - 5)
    upload(content)
    with storage.opened(Log.objects.get().uid) as file:
        assert (file.read(), Piece.objects.count()) == (content, 3)


def test_a_mistake_in_either_form_is_named_and_loses_nothing(client, upload):
    page = upload()
    said = client.post(page, {"action": "advise", "cores": "many", "gaming_factor": "2,5"}).text
    assert 'id="id_cores_error"' in said
    assert 'value="2,5"' in said
    said = client.post(page, {"action": "read", "column_0": "user", "column_1": "user"}).text
    assert "Another column holds this already" in said
    assert "2 names are given" in client.post(page, {"action": "read", "names": "a,b"}).text
    assert Log.objects.get().reading == {"version": 1}
    client.post(page, {"action": "read", "names": "User|Submit|NCPUS|Elapsed|Other"})
    assert Log.objects.get().reading["columns"][2] == "NCPUS"


def test_a_replay_is_exported_imported_and_repeated_only_by_the_logs_owner(client, upload, work):
    run_page = advice_on(client, upload(TWO_USERS.replace("small", "=1+1")), work)
    assert b"'=1+1,0,2," in b"".join(client.get(f"{run_page}users.csv"))
    export = b"".join(client.get(f"{run_page}all.json"))
    again = client.post(f"{run_page}repeat/")["Location"]
    work()
    assert Run.objects.get(uid=again.split("/")[-2]).is_identical

    stranger = Client()
    copy = stranger.post("/imports/", {"file": SimpleUploadedFile("a.json", export)})["Location"]
    assert json.loads(export)["parameters"]["log"] not in stranger.get(copy).text
    refused = stranger.post(f"{copy}repeat/")
    assert (refused.status_code, "is not yours" in refused.text) == (409, True)


def test_a_deleted_log_leaves_its_advice_which_still_makes_a_lesson(client, teacher, upload, work):
    client.force_login(teacher)
    page = upload()
    run_page = advice_on(client, page, work, cores="20")
    waiting = client.post(page, {"action": "advise"})["Location"]
    client.post(f"{page}delete/")
    work()
    assert "the log is gone" in Run.objects.get(uid=waiting.split("/")[-2]).error
    assert (Piece.objects.count(), Run.objects.filter(kind="survey").count()) == (0, 0)
    assert "Our server: jobs.csv" in client.post(f"{run_page}lesson/", follow=True).text
    assert Lesson.objects.get(owner=teacher).to_schema().rules.server.cores == 20


def test_what_a_visitor_uploads_is_limited_and_expires(upload, monkeypatch, frozen, settings):
    monkeypatch.setattr(storage, "MAX_ANONYMOUS_UPLOAD_BYTES", 10**6)
    monkeypatch.setattr(storage, "MAX_ANONYMOUS_BYTES", 200)
    assert "larger than 1 MB; gzip it" in upload(bytes(10**6 + 1)).text
    upload()
    assert "no more room" in upload().text
    frozen.shift(timedelta(days=settings.KEEP_VISITORS_DAYS + 1))
    cleanup.delete_expired()
    assert (Log.objects.count(), Run.objects.count()) == (0, 0)


def test_only_a_small_plain_file_is_read_ahead_of_a_debrief(upload):
    upload()
    upload(gzip.compress(TWO_USERS.encode()))
    assert [log.survey.queue for log in Log.objects.order_by("pk")] == ["short", "long"]


def test_a_replay_is_found_again_by_its_verdict_and_its_export_holds_it(client, upload, work):
    page = upload()
    run_page = advice_on(client, page, work, gaming_factor="3", own_name="core_cap", own_value="8")
    shown = client.get(page)
    assert [f"/runs/{run.uid}/" for run in shown.context["replays"]] == [run_page]
    assert shown.context["question"].initial["gaming_factor"] == "3"
    assert "Your rule: Core cap, 8 cores" in client.get("/runs/?q=fair+share").text
    summary = client.get(f"{run_page}summary.csv").getvalue().decode()
    assert "Best for this short log: Fair share" in summary
    capping = {line.partition(",")[0] for line in summary.splitlines() if "CPUQuota=800%" in line}
    assert capping == {"own_rule_linux_apply"}
    assert "Only this computer" not in client.post(f"{run_page}share/", follow=True).text
    assert "Only this computer" in client.get(run_page, SERVER_NAME="localhost").text
    refused = client.post(page, {"action": "advise", "own_name": "core_cap", "heavy_count": "2"})
    assert list(refused.context["question"].errors) == ["own_value"]
    too_many = {"action": "advise", "cores": "32", "own_name": "reservation", "own_value": "40"}
    errors = client.post(page, too_many).context["question"].errors
    assert errors == {"own_value": ["must be fewer than the server’s 32 cores"]}


def test_a_lesson_from_the_logs_page_has_the_heavy_users_that_were_asked_for(
    client, teacher, upload
):
    client.force_login(teacher)
    page = upload(TWO_USERS + "middling,2026-03-02 11:00:00,24,7200,32\n")

    def light_job(**asked):
        client.post(page, {"action": "lesson", **asked})
        return Lesson.objects.latest("pk").to_schema().rules.light

    assert light_job(heavy_count="2") != light_job(heavy_count="1") == light_job()


@pytest.mark.parametrize(
    ("language", "typed", "meant"),
    [
        ("da", "4.096", 4096),
        ("da", "4.096 GB", 4096),
        ("da", "4,096", 4.096),
        ("da", "4.5", 4.5),
        ("en", "4.096", 4.096),
        ("en", "4,096", None),
    ],
)
def test_memory_is_read_in_the_language_that_it_is_typed_in(client, upload, language, typed, meant):
    asked = {"action": "advise", "memory_gb": typed}
    page = upload("user,submit,cores,runtime,memory\nann,2026-03-02 09:00:00,4,600,2G")
    answer = client.post(page, asked, headers={"Accept-Language": language})
    if meant:
        assert runs.parameters_of(Run.objects.get(kind="replay")).question.memory_gb == meant
    else:
        assert "could mean 4096 or 4.096" in answer.text


def test_a_link_hides_the_users_names_everywhere_unless_it_has_the_key(client, upload, work):
    text = TWO_USERS.replace("big", "annika") + "bertil,annika,1,1,32\n"
    run_page = advice_on(client, upload(text), work, own_name="forced_nice", own_value="5")
    context = client.post(f"{run_page}share/", follow=True).context
    link, stranger = context["share_link"], Client()
    assert "annika" in stranger.get(f"{link}?names={context['key_to_names']}").text
    for name in ("", "?names=guess", "all.json", "summary.csv", "users.csv"):
        answer = stranger.get(link + name)
        assert (answer.status_code, b"annika" in answer.getvalue()) == (200, False)
    assert context["key_to_names"] not in stranger.get(link).text


def test_a_page_that_an_earlier_release_stored_is_made_anew(client, upload, work):
    advice_on(client, upload(), work)
    run = Run.objects.get(kind="replay")
    run.documents.filter(part=Document.Part.DISPLAY).update(content='{"version": 1}')
    assert runs.snapshot(run.pk)["display"]["headline"] == "Best for this short log: Fair share"


def test_pasted_settings_are_used_and_offered_again_but_no_host_is_kept(client, upload, work):
    page = upload(queue_log())
    pasted = "SlurmctldHost = secret\nSchedulerType = sched/builtin\n" + "".join(
        f"PartitionName={name} Nodes=secret[1-3] TotalCPUs=96\n" for name in ("main", "gpu")
    )
    advice_on(client, page, work, scontrol=pasted, fair_share="true")
    asked = runs.parameters_of(Run.objects.get(kind="replay"))
    assert "secret" not in asked.model_dump_json()
    assert (asked.question.model, asked.question.now.backfilling) == ("queue", False)
    form = client.get(page).context["question"]
    assert (form.sizes()[0].value(), form["shared_nodes"].value()) == (96, "main, gpu")
    again = {each.html_name: each.value() or "" for each in form}
    advice_on(client, page, work, **again)
    assert runs.parameters_of(Run.objects.latest("pk")).question == asked.question
    refused = client.post(page, {"action": "advise", "scontrol": "hello"})
    assert list(refused.context["question"].errors) == ["scontrol"]
    refused = client.post(page, {"action": "advise", "shared_nodes": "main, gpus"})
    assert refused.context["question"].errors == {"shared_nodes": ["The log has no job in: gpus."]}
    late = {"action": "follow_up", "change-name": "fcfs", "change-changed_on": "2027-01-01"}
    assert "The log runs from 2026-03-02" in client.post(page, late).text


def test_a_script_asks_whether_a_change_worked_but_not_with_another_persons_log(
    client, teacher, upload, work
):
    upload(queue_log())
    strangers = Log.objects.get().uid
    client = Client()
    client.force_login(teacher)
    file = SimpleUploadedFile("jobs.txt", queue_log(then="fair_share").encode())
    log = client.post("/api/v1/logs", {"file": file}, headers=AS_A_PAGE).json()["id"]
    asked = {"question": {"own_rule": {"name": "easy+fair_share"}}}
    route = f"logs/{log}/follow-ups"
    assert api(client, "post", route, asked | {"other_log": str(strangers)}).status_code == 404
    assert api(client, "post", route, asked).status_code == 422
    run = api(client, "post", route, asked | {"changed_on": CHANGED_ON}).json()["id"]
    work()
    assert "It worked" in client.get(f"/runs/{run}/summary.csv").getvalue().decode()


@pytest.mark.parametrize(("model", "is_offered"), [("queue", True), ("sharing", False)])
def test_the_advice_links_to_did_it_work_only_if_the_logs_page_then_has_that_form(
    client, upload, work, model, is_offered
):
    page = upload(queue_log())
    advice_on(client, page, work, model=model)
    run = Run.objects.get(kind="replay")
    assert runs.snapshot(run.pk)["display"]["shows_waits"] == is_offered
    assert bool(client.get(f"{page}?run={run.uid}&follow_up").context["change"]) == is_offered

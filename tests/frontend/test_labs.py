import io
import json
import subprocess
import sys
from types import SimpleNamespace

import pytest
from click.testing import CliRunner
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from frontend.responses import _CONTENT_TYPES
from games.accounts.models import Visitor
from games.catalog.models import Lesson
from games.cli import main
from games.experiments.models import Run
from games.history import import_export
from games.logs import services
from games.logs.models import Log
from server_sim.labs import LABS
from server_sim.labs.acela import samples
from server_sim.traces import ReadOptions
from tests.support.api import api, problems_of

pytestmark = pytest.mark.django_db(transaction=True)

AS_A_PAGE = {"X-CSRFToken": "the test client is let through"}
KERNEL = {"type": "kernel", "hardware": "gpu", "versions behind": 1, "repairs": 0}


@pytest.fixture(autouse=True)
def every_report_is_shown(monkeypatch):
    monkeypatch.setattr("games.experiments.execution.SECONDS_BETWEEN_REPORTS", 0)


def upload(client, lab, name, content):
    file = SimpleUploadedFile(name, content)
    return client.post(f"/api/v1/labs/{lab}/files", {"file": file}, headers=AS_A_PAGE).json()["id"]


def result_of(client, work, path, **asked):
    run = api(client, "post", f"labs/{path}", asked).json()
    work()
    assert api(client, "get", f"runs/{run['id']}").json()["error"] == ""
    return run, api(client, "get", f"runs/{run['id']}/result").json()


def test_a_history_and_pending_tasks_give_a_plan_and_a_model_to_query(client, teacher, work):
    client.force_login(teacher)
    pending = samples.pending_file() + b"=1+1,server-1,mystery,gpu,1,0,1\n"
    files = {
        "input": upload(client, "acela", "past.csv", samples.history_file(4)),
        "pending": upload(client, "acela", "due.csv", pending),
    }
    run, result = result_of(client, work, "acela/plan", files=files)
    assert {task["basis"] for task in result["plan"]} == {"model", "unseen"}
    predictions = (
        client.get(f"{run['page']}predictions.csv").getvalue().decode("utf-8-sig").splitlines()
    )
    assert (len(predictions), predictions[-1].split(",")[1]) == (pending.count(b"\n"), "'=1+1")

    asked = {"model": run["id"], "tasks": [KERNEL, {"type": "mystery"}]}
    known, strange = api(client, "post", "labs/acela/predictions", asked).json()
    assert (known["basis"], strange["basis"], "worst case" in strange["note"]) == (
        "model",
        "unseen",
        True,
    )
    assert 300 < known["seconds"] < strange["seconds"]
    assert api(Client(), "post", "labs/acela/predictions", asked).json()["code"] == "no_model"
    assert api(Client(), "post", "labs/acela/plan", {"files": files}).json()["code"] == "no_file"

    _again, replanned = result_of(
        client, work, "acela/plan", model=run["id"], files={"pending": files["pending"]}
    )
    assert replanned["plan"] == result["plan"]
    export = client.get(f"{run['page']}all.json").getvalue()
    copy = import_export.import_file(Visitor("", teacher.pk), io.BytesIO(export))
    assert (
        api(client, "post", "labs/acela/predictions", asked | {"model": str(copy.uid)}).json()[0]
        == known
    )
    assert (
        b"due.csv" in client.get("/labs/acela/").content,
        b"due.csv" in client.get("/logs/").content,
    ) == (True, False)


@pytest.mark.slow
def test_a_trained_model_is_evaluated_by_a_run_and_by_the_command(client, work, tmp_path):
    run, _trained = result_of(
        client, work, "clasp/train", settings={"steps": 400_000, "target": "10%"}
    )
    (model := tmp_path / "model.json").write_bytes(
        client.get(f"{run['page']}model.json").getvalue()
    )
    _run, result = result_of(
        client, work, "clasp/evaluate", model=run["id"], settings={"steps": 20_000, "seeds": 2}
    )
    rates = [row["violation_rate"] for row in result["results"] if row["method"] == "clasp"]
    assert rates[:5] == pytest.approx([0.1] * 5, abs=0.01)
    command = [
        "lab",
        "clasp",
        "evaluate",
        "--model",
        model,
        "--steps",
        "20000",
        "--seeds",
        "2",
        "--json",
    ]
    assert json.loads(CliRunner().invoke(main, command).stdout)["results"] == result["results"]


@pytest.mark.slow
def test_the_fleet_is_evaluated_with_every_baseline_as_the_shipped_figures_say(client, work):
    _run, result = result_of(client, work, "acela/evaluate", settings={"nights": 3})
    shipped = LABS["acela"].shipped_outcome("evaluation").results
    for measure in ("opr", "utilisation"):
        found, expected = (
            {(row["method"], row["setting"]): row[measure] for row in rows if measure in row}
            for rows in (result["results"], shipped)
        )
        assert found == pytest.approx(expected, abs=0.02)


def test_a_bad_file_fails_its_run_by_name(client, work):
    files = {"input": upload(client, "clasp", "few.csv", b"time\n1\n2\n")}
    api(client, "post", "labs/clasp/evaluate", {"files": files})
    work()
    assert "few.csv: has 2 different times" in Run.objects.get().error


@pytest.mark.parametrize(
    ("path", "asked", "place"),
    [
        ("clasp/train", {"settings": {"target": 5}}, "settings.target"),
        ("acela/plan", {}, "files.pending"),
        ("acela/predictions", {"tasks": [KERNEL | {"repairs": "many"}]}, "tasks[0].repairs"),
    ],
)
def test_a_bad_request_names_its_place(client, path, asked, place):
    assert list(problems_of(api(client, "post", f"labs/{path}", asked))) == [place]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["clasp", "train", "--target", "5"], "--target: must be at most 0.3"),
        (["acela", "train", "--input", __file__], "test_labs.py: "),
        (["acela", "evaluate", "--model", __file__], "is not a model of the Acela lab"),
    ],
)
def test_a_bad_command_exits_with_its_cause(arguments, message):
    done = CliRunner().invoke(main, ["lab", *arguments])
    assert (done.exit_code, message in done.stderr) == (2, True)


def test_without_the_extra_a_page_still_compares_and_says_how_to_add_it(client, monkeypatch):
    monkeypatch.setattr("server_sim.labs.lab.find_spec", lambda name: None)
    page = client.get("/labs/acela/").content.decode()
    assert ("pip install" in page, "Against worst-case planning" in page) == (True, True)
    assert api(client, "post", "labs/acela/train", {}).json()["code"] == "not_installed"


def test_on_an_intel_mac_a_lab_that_needs_jax_says_that_it_cannot_be_had(client, monkeypatch):
    monkeypatch.setattr("server_sim.labs.lab.find_spec", lambda name: None)
    monkeypatch.setattr("platform.system", lambda: "Darwin")
    monkeypatch.setattr("platform.machine", lambda: "x86_64")
    page = client.get("/labs/scoring/").content.decode()
    assert ("not made for Intel Macs" in page, "pip install" in page) == (True, False)


def test_lightgbm_without_openmp_gets_advice(tmp_path, monkeypatch):
    (tmp_path / "lightgbm.py").write_text("import ctypes; ctypes.CDLL('libomp.missing.dylib')")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "lightgbm", raising=False)
    monkeypatch.setattr(
        "server_sim.labs.acela.predictor.boosted_trees.sys", SimpleNamespace(platform="darwin")
    )
    done = CliRunner().invoke(main, ["lab", "acela", "train"])
    assert (done.exit_code, "brew install libomp" in done.stderr) == (2, True), done.output


def test_the_web_process_needs_none_of_the_heavy_libraries(tmp_path):
    code = """
import sys, frontend.asgi, frontend.urls
from server_sim.labs import LABS
from server_sim.labs.acela import playground
[(lab.showcase(lab), lab.playground()) for lab in LABS.values()]
playground.compared(playground.NightAttempt())
print({"lightgbm", "gymnasium", "numba", "jax", "optuna"} & set(sys.modules))
"""
    environment = {"SERVER_SIM_DATA_DIR": tmp_path}
    done = subprocess.run(
        [sys.executable, "-c", code], env=environment, capture_output=True, text=True
    )
    assert done.stdout == "set()\n"


@pytest.mark.parametrize("lab", LABS.values(), ids=LABS)
def test_every_file_that_a_lab_saves_can_be_downloaded(lab):
    names = {name for action in lab.all_actions for name in action.downloads}
    assert {name.rpartition(".")[2] for name in names} <= _CONTENT_TYPES.keys()


@pytest.mark.parametrize("action", ["train", "evaluate", "plan"])
def test_a_link_to_a_run_on_a_job_log_gives_no_login(client, work, action):
    rows = (f"login-{n % 3},{1_700_000_000 + 600 * n},2,{60 + 100 * (n % 3)}" for n in range(900))
    log = "\n".join(["user,submit,cores,runtime", *rows, "login-1,1700000000,2,login-2"])
    files = {"input": upload(client, "acela", "jobs.csv", log.encode())}
    if action == "plan":
        files["pending"] = upload(client, "acela", "due.csv", b"user,cores\nlogin-1,2")
    run, result = result_of(client, work, f"acela/{action}", files=files)
    assert "login-" in json.dumps(result)

    link = client.post(f"{run['page']}share/", follow=True).context["share_link"]
    page = Client().get(link)
    for name in ("", "all.json", *(f"{table}.csv" for table in page.context["tables"])):
        shown = Client().get(link + name)
        assert (shown.status_code, b"login-" in shown.getvalue()) == (200, False), name
    assert (Client().get(f"{link}model.json").status_code, "model.json" in page.text) == (
        404,
        False,
    )


def test_a_plan_that_is_sure_to_fail_starts_no_run(client, work):
    files = {"pending": upload(client, "acela", "due.csv", samples.pending_file())}
    model = result_of(client, work, "acela/train", settings={"slo": 0.8})[0]["id"]
    for asked, place in [
        ({}, "files.input"),
        ({"model": model, "settings": {"slo": 0.95}}, "settings.slo"),
    ]:
        refusal = api(client, "post", "labs/acela/plan", {"files": files} | asked)
        assert list(problems_of(refusal)) == [place]
    assert Run.objects.count() == 1
    assert result_of(client, work, "acela/plan", model=model, files=files)[1]["slo"] == 0.8


def test_a_run_shows_its_settings_and_its_model_and_a_link_does_not_name_the_model(client, work):
    history = {"input": upload(client, "acela", "secret.csv", samples.history_file(4))}
    trained = result_of(client, work, "acela/train", files=history, settings={"slo": 0.8})[0]
    assert f"/labs/acela/?model={trained['id']}#run" in client.get(trained["page"]).text
    form = client.get(f"/labs/acela/?model={trained['id']}").context["given"]
    assert form["earlier"] == {"action": "plan", "model": trained["id"]}

    files = {"pending": upload(client, "acela", "due.csv", samples.pending_file())}
    asked = {"model": trained["id"], "files": files, "settings": {"window_minutes": 75}}
    run = result_of(client, work, "acela/plan", **asked)[0]
    page = client.get(run["page"])
    assert {"75", "0.8"} <= {value for _label, value in page.context["lab_settings"]}
    assert "secret.csv" in page.text
    link = client.post(f"{run['page']}share/", follow=True).context["share_link"]
    shared = Client().get(link).text
    assert "One from an earlier training" in shared
    assert not any(each in shared for each in ("secret.csv", trained["id"], "Use this model"))


@pytest.mark.parametrize("lab", ["acela", pytest.param("clasp", marks=pytest.mark.slow)])
def test_a_lab_reads_an_uploaded_log_as_its_owner_said_to(client, work, lab):
    rows = (f"u{n % 3},{1_700_000_000 + 600 * n},2,{60 + 100 * (n % 3)}" for n in range(900))
    file = SimpleUploadedFile("jobs.csv", "\n".join(["p,q,r,s", *rows]).encode())
    client.post("/logs/", {"file": file})
    log = Log.objects.get()
    services.survey_of(log, ReadOptions(columns=("user", "submit", "cores", "runtime")))
    work()
    assert f"/labs/{lab}/?log={log.uid}#run" in client.get(f"/logs/{log.uid}/").text
    settings = {"steps": 1000, "seeds": 2} if lab == "clasp" else {}
    files = {"input": str(log.uid)}
    result = result_of(client, work, f"{lab}/evaluate", files=files, settings=settings)[1]
    assert (result["trace"]["arrivals"] if lab == "clasp" else result["collected"]["used"]) == 900


@pytest.mark.parametrize(
    ("slug", "lab"),
    [("be-nice", "decima"), ("cores-or-memory", "scoring"), ("live-server", "clasp")],
)
def test_a_lesson_and_its_lab_lead_to_each_other(client, lesson, slug, lab):
    address = f"/lessons/{Lesson.objects.get(slug=slug).uid}/"
    assert f'href="/labs/{lab}/"' in client.get(address).text
    page = client.get(f"/labs/{lab}/").text
    assert f'href="{address}"' in page
    assert LABS[lab].source.title in page

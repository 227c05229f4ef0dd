import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from games.catalog.models import Policy
from games.experiments import execution, runs
from games.experiments.models import Document, Run
from server_sim import Scenario

pytestmark = pytest.mark.usefixtures("lesson", "queued")

TYPED = {
    "server-cores": "32",
    "server-scheduler": "linux",
    "server-when_memory_is_full": "warn",
    "jobs-TOTAL_FORMS": "2",
    "jobs-INITIAL_FORMS": "0",
    "jobs-0-name": "=A",
    "jobs-0-work": "3 200",
    "jobs-0-workers": "64",
    "jobs-0-worker_memory_gb": "0,5",
}


def test_the_form_reads_numbers_as_typed_and_skips_an_empty_job(client):
    client.post("/runs/new/", TYPED | {"policies": Policy.objects.get(slug="cap-32").pk})
    stored = runs.document(Run.objects.get(), Document.Part.PARAMETERS)
    scenario = Scenario.model_validate_json(stored)
    assert [(actor.work, actor.worker_memory_gb) for actor in scenario.actors] == [(3200, 0.5)]
    assert scenario.policies[0].workers == 32


@pytest.mark.parametrize(
    ("field", "typed", "message"),
    [
        ("jobs-0-nice", "25", "Must be at most 19, not 25"),
        ("jobs-0-work", "3,200", "could mean 3200 or 3.200"),
        ("jobs-0-does", "on_demand", "Tick the policy"),
        ("server-cores", "many", "Must be a whole number"),
    ],
)
def test_a_mistake_shows_at_its_field_and_nothing_typed_is_lost(client, field, typed, message):
    page = client.post("/runs/new/", TYPED | {field: typed}).text
    assert message in page.split(f'id="id_{field}_error"')[1].split("</ul>")[0]
    assert 'value="0,5"' in page
    assert not Run.objects.exists()


@pytest.mark.parametrize("fields", [{"jobs-TOTAL_FORMS": "10000000"}, {"jobs-TOTAL_FORMS": "0"}])
def test_too_many_jobs_or_none_are_refused(client, fields):
    assert "callout error" in client.post("/runs/new/", TYPED | fields).text


def test_a_bad_file_is_named_with_place_and_cause(client):
    file = SimpleUploadedFile("mine.yaml", b"server: {cors: 4}")
    page = client.post("/runs/new/", {"upload": "", "file": file})
    assert "mine.yaml: server.cors: unknown key; did you mean “cores”?" in page.text


def test_a_run_is_listed_and_exported_for_its_owner_alone(client):
    address = client.post("/runs/new/", TYPED).url
    execution.execute(Run.objects.get().pk)
    assert address in client.get("/runs/").text
    assert (
        "\r\n'=A,'=A,,3200,64,0,0,0.5,0,finished,100,2,1" in client.get(f"{address}actors.csv").text
    )
    assert "\r\n0,0,100,'=A,32,32,32" in client.get(f"{address}timeline.csv").text
    stranger = Client()
    assert address not in stranger.get("/runs/").text
    for path in ("", "actors.csv"):
        assert stranger.get(address + path).status_code == 404
    assert stranger.post(f"{address}cancel/").status_code == 404

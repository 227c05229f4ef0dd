import json

import pytest
import yaml
from playwright.sync_api import expect

from server_sim.labs import clasp
from server_sim.labs.clasp.dynamics import arrivals_at
from server_sim.labs.clasp.rollouts import roll_out
from server_sim.labs.outcome import seeded_rng
from server_sim.labs.scoring.samples import cluster_file
from tests.served.test_live import assert_is_accessible

pytestmark = pytest.mark.slow

FLY = """async (arrivals) => {
  const loaded = performance.getEntriesByType("resource").map((each) => each.name);
  const { Server } = await import(loaded.find((name) => name.includes("clasp/server")));
  const server = new Server(JSON.parse(document.getElementById("playground-data").textContent));
  return arrivals.map((arrived) => server.step(arrived).price);
}"""


def figure(page, row, side):
    return page.locator(".duel tbody tr").nth(row).locator("td").nth(side)


def test_dragging_the_load_breaks_a_fixed_price_and_not_clasp(server, new_page):
    page = new_page()
    page.goto(f"{server.url}/labs/clasp/")
    page.get_by_label("Load", exact=True).first.fill("3.4")
    expect(figure(page, 0, 0).locator(".over-limit")).to_be_visible()
    assert float(figure(page, 0, 1).inner_text().rstrip("%")) == pytest.approx(5, abs=1)
    assert_is_accessible(page)

    arrivals = arrivals_at([2, 4.4, 1], 1000, seeded_rng("test", 1))
    prices = roll_out(clasp.LAB.shipped_model.policy, 0.05, [arrivals], 1).price[0]
    in_the_browser = page.evaluate(FLY, arrivals.tolist())
    assert in_the_browser == pytest.approx(prices.tolist())

    page.get_by_label("Steps to learn from").fill("100 000 000")
    page.locator("#starting .button.primary").click()
    expect(page.locator("[data-chart=over_optimum] .scatterlayer .trace")).to_have_count(
        3, timeout=90_000
    )
    page.get_by_role("button", name="Cancel").click()
    expect(page.locator("#run-status")).to_have_text("Cancelled")


def test_a_visitor_plans_by_hand_and_then_uploads_tasks_and_downloads_a_plan(server, new_page):
    page = new_page()
    page.goto(f"{server.url}/labs/acela/")
    expect(figure(page, 2, 0)).not_to_have_text("0")
    page.get_by_label("Allow for").fill("50")
    expect(figure(page, 2, 0)).to_have_text("0")
    assert_is_accessible(page)

    page.locator("#starting .button.primary").click()
    expect(page.locator("[data-path='files.pending'] .errorlist")).to_have_text("Choose a file.")
    for key, text in (
        ("input", "type,duration\nbios,600"),
        ("pending", "server,type\n<b>web,bios"),
    ):
        page.locator(f"#file-{key}").set_input_files(
            {"name": f"{key}.csv", "mimeType": "text/csv", "buffer": text.encode()}
        )
    page.locator("#starting .button.primary").click()
    expect(page.locator("#plan td").first).to_contain_text("<b>web", timeout=60_000)
    expect(page.locator("#too-little")).to_be_visible()
    with page.expect_download() as download:
        page.locator("#plan").get_by_role("link", name="plan.csv").click()
    assert "<b>web,2,2,bios,1200,0" in download.value.path().read_text()


def test_a_visitor_schedules_against_decima_and_then_loads_jobs_of_their_own(server, new_page):
    page = new_page()
    page.goto(f"{server.url}/labs/decima/")
    page.get_by_text("All", exact=True).click()
    expect(status := page.locator("#playground [role=status]")).to_contain_text("50 executors")
    while page.locator("button.stage:enabled").count():
        with page.expect_response("**/previews/decima") as answer:
            page.locator("button.stage:enabled").last.click()
        expect(page.locator("button.stage:enabled")).to_have_count(
            sum(each["most"] > 0 for each in answer.value.json()["stages"])
        )
    expect(status).to_contain_text("and Decima’s")
    page.get_by_label("The second scheduler").select_option("First in, first out")
    expect(page.locator("[data-chart=timeline-1]")).to_contain_text("First in, first out")
    assert_is_accessible(page)

    def evaluate(first_waits_for):
        stages = [
            {"name": "<b>scan", "parents": first_waits_for, "tasks": 30, "seconds": 2},
            {"name": "join", "parents": ["<b>scan"], "seconds": 1},
        ]
        content = json.dumps([{"name": "<i>night", "stages": stages}]).encode()
        page.goto(f"{server.url}/labs/decima/")
        page.locator("#file-input").set_input_files(
            {"name": "jobs.json", "mimeType": "application/json", "buffer": content}
        )
        page.get_by_label("Batches to test on").fill("2")
        page.get_by_label("Streams to test on").fill("2")
        page.locator("#starting .button.primary").click()

    evaluate(["join"])
    expect(page.get_by_text("has a cycle: <b>scan → join → <b>scan")).to_be_visible(timeout=60_000)
    evaluate([])
    expect(page.locator("#timelines figcaption strong").last).to_have_text(
        "Job 1: <i>night", timeout=180_000
    )


def test_a_visitor_races_the_tuners_and_then_gets_a_configuration_for_a_cluster(server, new_page):
    page = new_page()
    page.goto(f"{server.url}/labs/scoring/")
    expect(status := page.locator("#playground [role=status]")).to_contain_text("10 trials")
    before = page.locator(".landed").inner_text()
    page.get_by_label("Edge locality").fill("0")
    page.get_by_role("button", name="Try these weights").click()
    expect(status).to_contain_text("Trial 1 of 10")
    assert page.locator(".landed").inner_text() != before
    assert_is_accessible(page)

    page.locator("#file-input").set_input_files(
        {"name": "cluster.json", "mimeType": "application/json", "buffer": cluster_file()}
    )
    page.locator("#starting .button.primary").click()
    with page.expect_download(timeout=120_000) as download:
        page.locator("#advice").get_by_role("link", name="scheduler.yaml").click(timeout=120_000)
    assert yaml.safe_load(download.value.path().read_text())["kind"] == "KubeSchedulerConfiguration"
    for name in ("apply.sh", "verify.sh", "undo.sh"):
        with page.expect_download() as download:
            page.locator("#advice").get_by_role("link", name=name).click()
        assert download.value.suggested_filename.endswith(name)
        assert download.value.path().read_text().startswith("#!")

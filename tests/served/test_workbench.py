"""An administrator in Chromium: the sandbox, sweeps, the catalog and the history."""

import pytest
from playwright.sync_api import expect

from server_sim import load_scenario, simulate
from server_sim.policies import policy_kinds
from tests.support.browser import DESKTOP, PHONE, field, plotted, press
from tests.support.server import Server

pytestmark = pytest.mark.slow

MARKUP = "<b>C</b> & <a href='/'>D</a>"


@pytest.fixture
def page(server, new_page):
    return sandbox(new_page(DESKTOP), server)


def sandbox(page, server):
    page.goto(f"{server.url}/sandbox/")
    expect(page.locator("#jobs")).to_be_visible()
    return page


def finish_times(page, chart="finish"):
    return plotted(page, chart)["finish"]["x"]


def expect_done(page):
    expect(page.locator("#run-status")).to_have_text("Done")


@pytest.mark.parametrize("device", [PHONE, DESKTOP], ids=["phone", "desktop"])
def test_the_plots_open_on_the_essays_example_and_follow_a_slider(server, new_page, device):
    page = sandbox(new_page(device), server)
    assert finish_times(page) == pytest.approx([110, 20])
    assert plotted(page, "slowdown")["slowdown"]["x"] == pytest.approx([1.1, 2])
    assert plotted(page, "work")["A"]["own"] == pytest.approx([3200, 2880, 2880, 0])
    assert plotted(page, "cost")["Cost"]["y"] == pytest.approx([0, 110])
    assert plotted(page, "memory")["Over the limit"]["y"][0] == 80

    page.locator("[data-path='actors[0].nice'] [type=range]").fill("19")
    assert finish_times(page) == pytest.approx([110, 10.1465], abs=1e-4)
    field(page, "actors[0].worker_memory_gb").fill("0,25")
    assert "Over the limit" not in plotted(page, "memory")
    page.reload()
    expect(field(page, "actors[0].nice")).to_have_value("19")
    assert page.evaluate("document.documentElement.scrollWidth") == device["viewport"]["width"]


def test_a_mistake_shows_at_its_field_and_stops_what_would_use_it(page):
    field(page, "actors[1].workers").fill("NaN")
    expect(page.locator("[data-path='actors[1].workers'] .errorlist")).to_be_visible()
    expect(page.locator("#stale")).to_be_visible()
    press(page, "Server")
    press(page, "Keep in history")
    expect(field(page, "actors[1].workers")).to_be_focused()
    field(page, "actors[1].workers").fill("8")
    expect(page.locator("#stale")).to_be_hidden()
    assert finish_times(page)[1] == pytest.approx(50)


def test_every_policy_can_be_added_and_the_download_gives_the_same_result(page):
    press(page, "Policies")
    sharing = {kind: each for kind, each in policy_kinds().items() if kind != "batch_queue"}
    for index, policy in enumerate(sharing.values()):
        if index:
            page.locator("summary", has_text="Add a policy").click()
        page.locator(".offer", has=page.get_by_text(str(policy.title), exact=True)).click()
    expect(page.locator("[data-path='policies[1]'] .caution")).to_contain_text("nice")
    with page.expect_download() as download:
        press(page, "Download")
    scenario = load_scenario(download.value.path())
    assert [policy.kind for policy in scenario.policies] == list(sharing)
    assert finish_times(page) == pytest.approx([a.finished_at for a in simulate(scenario).actors])


def test_a_batch_queue_is_drawn_with_its_waiting_jobs(page):
    press(page, "Policies")
    page.locator(".offer", has=page.get_by_text("Batch queue", exact=True)).click()
    expect(page.locator("[data-chart=queue] .legend")).to_contain_text("Waiting")
    press(page, "Jobs")
    field(page, "actors[1].requested_time").fill("25")
    page.wait_for_function(
        "() => document.querySelector('[data-chart=queue] .plot').data?.[2].x[1]"
    )
    waiting, running, unneeded = (trace["x"] for trace in plotted(page, "queue").values())
    assert (waiting, running, unneeded) == ([None, 100], [100, 10], [None, 15])
    field(page, "actors[0].workers").fill("33")
    expect(page.locator("[data-chart=queue]")).to_contain_text("can never start")
    expect(page.locator(".callout.warning").last).to_contain_text("more cores than the queue")


def test_a_run_stored_without_start_times_is_drawn_as_running_beside_a_queue(page):
    def as_stored_earlier(route):
        answer = route.fetch().json()
        for job in answer["display"]["summary"]["actors"]:
            if not job["requested_time"]:
                del job["started_at"]
        route.fulfill(json=answer)

    page.route("**/previews/scenario", as_stored_earlier)
    page.reload()
    press(page, "Compare")
    press(page, "Policies")
    page.locator(".offer", has=page.get_by_text("Batch queue", exact=True)).click()
    earlier = plotted(page, "queue-0")
    assert earlier["waiting"]["x"] == [None, None]
    assert earlier["running"]["x"] == pytest.approx([110, 20])


def test_two_scenarios_stand_side_by_side_on_one_scale(page):
    press(page, "Compare")
    field(page, "actors[0].name").fill(MARKUP)
    field(page, "actors[0].workers").fill("8")
    assert finish_times(page, "finish-0") == pytest.approx([110, 20])
    assert finish_times(page, "finish-1") == pytest.approx([402.5, 12.5])
    charts = [page.locator(f"[data-chart=cores-{index}] .plot") for index in range(2)]
    assert [each.evaluate("plot => plot.layout.xaxis.range") for each in charts] == [[0, 402.5]] * 2
    assert len({each.bounding_box()["y"] for each in charts}) == 1
    charts[1].hover()
    expect(charts[1].locator(".hoverlayer")).to_contain_text(MARKUP)
    expect(page.locator("#jobs tbody td").nth(10)).to_have_text(MARKUP)


def test_the_scaling_explorer_says_what_more_workers_buy(page):
    page.get_by_role("link", name="Scaling").click()
    expect(page.locator("#findings")).to_contain_text(
        "32 workers, at 100 ticks. That saves 21.875%"
    )
    expect(page.locator("#findings")).to_contain_text("Memory holds 38 workers")
    field(page, "actor.serial_fraction").fill("0.1")
    [time] = plotted(page, "time").values()
    assert time["y"][time["x"].index(32)] == pytest.approx(320 + 2880 / 32)
    field(page, "actor.worker_memory_gb").fill("500")
    expect(page.locator("#findings")).to_contain_text("never finishes")


def test_a_sweep_over_two_parameters_is_a_heat_map_or_lines(page):
    press(page, "Sweep")
    page.get_by_label("And against it").select_option("server.scheduler")
    for key, value in {"start": "0", "stop": "96", "steps": "3"}.items():
        field(page, f"axes[0].{key}").fill(value)
    press(page, "Start the sweep")
    expect(page.locator("[data-path='axes[0].start']")).to_contain_text("Must be at least 1")
    field(page, "axes[0].start").fill("32")
    press(page, "Start the sweep")
    expect_done(page)
    page.get_by_label("Show", exact=True).select_option("Finish time of B")
    plotted(page, "heat")
    cells = page.locator("[data-chart=heat] .plot").evaluate("plot => plot.data[0].z")
    assert cells[:2] == [pytest.approx([20, 30, 40]), pytest.approx([20, 20, 20])]
    page.get_by_label("As", exact=True).select_option("Lines")
    assert plotted(page, "lines")["Server: Scheduler = Linux"]["y"] == pytest.approx([20, 30, 40])


def test_a_long_sweep_shows_its_progress_and_can_be_cancelled(page):
    page.locator("summary", has_text="Start, user").first.click()
    field(page, "actors[0].work_spread").fill("0.5")
    press(page, "Sweep")
    field(page, "axes[0].steps").fill("20")
    field(page, "seeds").fill("1000")
    press(page, "Start the sweep")
    expect(page.locator("#parts")).to_contain_text("of 16 parts done, and 2 with a worker")
    press(page, "Cancel")
    expect(page.locator("#run-status")).to_have_text("Cancelled")


def test_a_policy_set_is_built_in_the_catalog_and_used_in_the_sandbox(page, server):
    page.get_by_role("link", name="Teach", exact=True).first.click()
    page.get_by_role("link", name="Open the catalog").click()
    page.get_by_role("link", name="New policy set").click()
    press(page, "Core cap")
    press(page, "Save")
    expect(field(page, "name")).to_be_focused()
    field(page, "name").fill(MARKUP)
    press(page, "Save")
    expect(page.get_by_role("link", name=MARKUP)).to_be_visible()
    press(sandbox(page, server), "Policies")
    page.get_by_label("Add a policy set").select_option(label=MARKUP)
    assert finish_times(page) == pytest.approx([200, 20])


def test_a_run_is_kept_repeated_compared_shared_and_taken_elsewhere(page, new_page, tmp_path):
    press(page, "Keep in history")
    expect_done(page)
    page.get_by_label("Tags").fill("Køge")
    press(page, "Save")
    press(page, "Make a read-only link")
    reader = new_page()
    reader.goto(page.locator("#share-link").input_value())
    assert finish_times(reader) == pytest.approx([110, 20])
    press(page, "Withdraw the link")
    expect(page.get_by_text("It is private. A link")).to_be_visible()
    assert reader.reload().status == 404

    press(page, "Run again")
    expect(page.get_by_text("Identical to the earlier run")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("link", name="JSON").click()
    page.goto(page.url.rsplit("/", 2)[0] + "/?q=KØGE")
    for box in page.get_by_role("checkbox").all():
        box.check()
    press(page, "Compare")
    assert finish_times(page, "finish-1") == pytest.approx([110, 20])

    with Server(tmp_path) as elsewhere:
        reader.goto(f"{elsewhere.url}/imports/")
        reader.get_by_label("JSON export").set_input_files(download.value.path())
        press(reader, "Import")
        expect(reader.get_by_label("Tags")).to_have_value("køge")
        press(reader, "Run again")
        expect(reader.get_by_text("Identical to the earlier run")).to_be_visible()
        press(reader, "Delete")
        reader.get_by_role("link", name="A long job and a short one").click()
        reader.get_by_role("link", name="Open in the sandbox").click()
        expect(field(reader, "actors[1].work")).to_have_value("320")


def test_the_apis_documentation_loads_from_this_host_alone(server, new_page):
    page = new_page(DESKTOP)
    page.goto(f"{server.url}/api/v1/docs")
    expect(page.get_by_text("Start a sweep")).to_be_visible()

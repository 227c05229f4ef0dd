"""Nothing that is typed in an editor is lost or misread, in Chromium."""

import pytest
from playwright.sync_api import expect

from server_sim.errors import InputError
from server_sim.schema.exact_numbers import exact
from tests.support.browser import DESKTOP, PHONE, field, press, sign_in
from tests.support.scenarios import essay

pytestmark = pytest.mark.slow


@pytest.fixture
def page(server, new_page):
    page = new_page(DESKTOP)
    page.teacher = sign_in(page, server)
    return page


def create(page, kind, name, spec):
    entry = {"name": name, "spec": spec}
    return page.teacher.as_a_page("POST", f"/api/v1/{kind}", json=entry).json()


def test_a_typed_note_is_saved_when_a_link_is_made_and_back_sends_nothing_again(server, page):
    page.goto(server.url + page.teacher.run(essay()))
    expect(page.locator("#run-status")).to_have_text("Done")
    page.get_by_label("Note").fill("for Tuesday")
    press(page, "Make a read-only link")
    expect(page.locator("#share-link")).to_be_visible()
    expect(page.get_by_label("Note")).to_have_value("for Tuesday")

    page.get_by_label("Tags").fill("caps")
    with page.expect_navigation():
        press(page, "Save")
    page.get_by_role("link", name="History").first.click()
    assert page.go_back().request.method == "GET"
    expect(page.get_by_label("Tags")).to_have_value("caps")


def test_an_older_tab_replaces_a_newer_save_only_when_told_to(server, page):
    lesson = page.teacher.as_a_page("GET", "/api/v1/lessons").json()[0]
    editor = page.teacher.submit(f"/lessons/{lesson['id']}/copy/").url.path.removesuffix("edit/")
    older = page.context.new_page()
    for tab in (older, page):
        tab.goto(f"{server.url}{editor}edit/")
    for tab, name in ((page, "Newer"), (older, "Older")):
        field(tab, "name").fill(name)
        press(tab, "Save")
        expect(page.locator("h1")).to_have_text("Newer")
    expect(older.get_by_text("a newer version was saved")).to_be_visible()
    expect(field(older, "name")).to_have_value("Older")
    press(older, "Replace it with mine")
    expect(older.locator("h1")).to_have_text("Older")


def test_a_job_keeps_its_name_and_a_set_replaces_its_older_copy(server, page):
    create(page, "actors", "Alignment", {"name": "-", "work": 100, "workers": 8})
    entry = create(page, "policy-sets", "Night", {"policies": [{"kind": "core_cap", "cores": 8}]})
    page.goto(f"{server.url}/sandbox/")
    page.get_by_label("Add a job").select_option(label="Alignment")
    expect(field(page, "actors[2].name")).to_have_value("Alignment")

    for cores in (8, 12):
        edited = {"name": "Night", "spec": {"policies": [{"kind": "core_cap", "cores": cores}]}}
        page.teacher.as_a_page("PUT", f"/api/v1/policy-sets/{entry['id']}", json=edited)
        page.reload()
        press(page, "Policies")
        page.get_by_label("Add a policy set").select_option(label="Night")
    expect(field(page, "policies[0].cores")).to_have_value("12")
    expect(field(page, "policies[1].cores")).to_have_count(0)


def test_editing_a_payoff_keeps_an_uploaded_games_names(server, page):
    content = b'NFG 1 R "Chicken" {"Ann" "Bo"} {2 2} 0 0 1 -1 -1 1 -9 -9'
    page.goto(f"{server.url}/solver/")
    file = {"name": "chicken.nfg", "mimeType": "text/plain", "buffer": content}
    page.locator("[type=file]").first.set_input_files(file)
    table = page.locator("textarea").first
    expect(page.get_by_text("Ann").first).to_be_visible()
    table.fill(table.input_value().replace("-9", "-7"))
    press(page, "Solve")
    expect(page.locator("h1")).to_contain_text("Chicken")
    game = page.teacher.as_a_page("GET", f"/api/v1/runs/{page.url.split('/')[-2]}/parameters")
    assert (game.json()["game"]["players"], "-7" in game.text) == (["Ann", "Bo"], True)


def test_the_sequence_editor_asks_for_a_name_and_no_version(server, page):
    page.goto(f"{server.url}/sequences/new/")
    expect(page.get_by_label("Name", exact=True)).to_be_visible()
    expect(page.get_by_label("Version")).to_have_count(0)


def test_danish_numbers_mean_the_same_in_the_page_and_on_the_server(server, new_page):
    page = new_page(DESKTOP, locale="da-DK")
    page.goto(f"{server.url}/sandbox/")
    wholes = ["0", "1", "12", "123", "1234", "1.200", "12.345.678", "1 200", "-1.200", "0.200"]
    typed = [whole + end for whole in wholes for end in ("", ",5", ",200", ".5", "/3", "/1.200")]
    expect(page.locator("#jobs")).to_be_visible()
    sent = page.evaluate(
        """async (typed) => {
            const loaded = performance.getEntriesByType("resource").map(({ name }) => name);
            return typed.map((await import(loaded.find((n) => n.includes("/fields.")))).fromTyped);
        }""",
        typed,
    )

    def meaning(text, decimal_mark):
        try:
            return exact(text, decimal_mark)
        except InputError:
            return None

    assert [meaning(each, "point") for each in sent] == [meaning(each, "comma") for each in typed]


def test_runs_from_two_searches_are_compared(server, page):
    for name in ("Esrum", "Fure"):
        with page.teacher.socket(page.teacher.run(essay(name=name))) as socket:
            socket.until(lambda message: message["status"] == "done")
    for name in ("Esrum", "Fure"):
        page.goto(f"{server.url}/runs/?q={name}")
        page.locator(".entries").get_by_role("checkbox").check()
    press(page, "Compare")
    expect(page.locator("[data-chart=finish-1] .main-svg").first).to_be_visible()


@pytest.mark.parametrize("locale", ["en-GB", "da-DK"])
def test_every_button_of_the_sandbox_fits_on_a_phone(server, new_page, locale):
    page = new_page(PHONE, locale=locale)
    page.goto(f"{server.url}/sandbox/")
    expect(page.locator("#jobs")).to_be_visible()
    boxes = [each.bounding_box() for each in page.locator(".actions > button:visible").all()]
    assert 0 < max(box["x"] + box["width"] for box in boxes) <= PHONE["viewport"]["width"]

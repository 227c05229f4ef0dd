import re

from playwright.sync_api import expect

from tests.support.browser import DESKTOP, sign_in
from tests.support.logs import TWO_USERS
from tests.support.queue_logs import CHANGED_ON, queue_log

MARKUP = "<img src=x onerror=alert(1)>"


def test_a_log_with_no_header_becomes_advice_settings_and_a_lesson(server, new_page):
    page = new_page(DESKTOP)
    sign_in(page, server).close()
    page.goto(server.url)
    page.get_by_role("link", name="Run a server").first.click()
    page.get_by_role("link", name="Replay a log").click()
    rows = TWO_USERS.partition("\n")[2].replace("small", MARKUP)
    file = {"name": "jobs.txt", "mimeType": "text/plain", "buffer": rows.encode()}
    page.get_by_label("Job log").set_input_files(file)
    page.get_by_role("button", name="Upload").click()

    expect(page.get_by_text("Say what the columns hold.")).to_be_visible()
    for number, field in enumerate(("User", "Submit time", "Cores", "Run time"), start=1):
        page.get_by_label(f"Column {number}").select_option(label=field)
    page.get_by_role("button", name="Read it this way").click()
    expect(page.locator("#understood")).to_contain_text("2026-03-02 10:00:00")
    page.locator("#question").get_by_label("Cores").fill("32")
    page.get_by_text("Try a rule of your own too").click()
    page.get_by_label("Rule", exact=True).select_option(label="Core cap")
    page.locator("#own-rule").get_by_label("Its value").fill("8")
    page.get_by_role("button", name="Find the best rule").click()

    expect(page.locator("#verdict h2")).to_have_text(
        "Best for this short log: Fair share", timeout=60_000
    )
    expect(page.locator("#verdict [data-group=light]")).to_contain_text("0.3 hours less")
    for folded in ("#ranking", "#changes", "#deploy"):
        page.locator(f"{folded} > summary").click()
    expect(page.locator("[data-rule=linux] td").nth(2)).to_have_text("2.00")
    expect(page.locator("#changes")).to_contain_text(MARKUP)
    page.get_by_role("button", name="Extra cost").click()
    expect(page.locator("[data-chart=gamed] .xtitle")).to_have_text("Extra cost")
    expect(page.locator("#deployed")).to_have_value("per_user")
    page.locator("#deployed").select_option("own")
    expect(page.locator("[data-script=apply]")).to_contain_text("CPUQuota=800%")
    expect(page.locator("#deploy")).to_contain_text("This is not the recommended rule")
    page.locator("#deployed").select_option("per_user")
    page.locator("#deployed-on").select_option("slurm")
    expect(page.locator("[data-script=apply]")).to_contain_text("PriorityWeightFairShare")
    with page.expect_download() as saved:
        page.get_by_role("link", name="Save apply.sh").click()
    assert saved.value.path().read_text() == page.locator("[data-script=apply]").text_content()
    page.locator("#deployed-on").select_option("linux")
    page.locator("#deployed").select_option("overload_penalty")
    expect(page.locator("#deploy")).to_contain_text("systemd has no such setting")

    page.get_by_role("button", name="Make a lesson of it").click()
    expect(page.locator("h1")).to_have_text("Our server: jobs.txt")
    page.locator("button[name=role][value=B]").click()
    expect(page.locator(".role-title")).to_contain_text("You are B")


def test_a_queues_log_gives_a_memo_of_one_page_and_tells_whether_a_change_worked(server, new_page):
    page = new_page(DESKTOP)
    page.goto(f"{server.url}/logs/")
    text = queue_log(then="fair_share").replace("|gpu|", f"|{MARKUP}|")
    file = {"name": "sacct.txt", "mimeType": "text/plain", "buffer": text.encode()}
    page.get_by_label("Job log").set_input_files(file)
    page.get_by_role("button", name="Upload").click()
    page.get_by_role("button", name="Find the best rule").click()

    page.locator("#best .main-svg").first.wait_for(timeout=60_000)
    expect(page.locator("#fit")).to_contain_text(MARKUP)
    expect(page.locator("#best tbody tr")).to_have_count(3)
    page.locator("#ranking > summary").click()
    assert len(re.findall(rb"/Type\s*/Page\b", page.pdf(format="A4"))) == 1

    page.get_by_role("link", name="Did it work?").click()
    page.get_by_label("The new rule").select_option(label="Fair share with backfilling")
    page.get_by_label("The first day with it").fill(CHANGED_ON)
    page.keyboard.press("Enter")
    expect(page.locator("#verdict h2")).to_contain_text("It worked", timeout=60_000)

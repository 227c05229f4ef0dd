"""The solver in Chromium, with real workers."""

import json
import re

import pytest
from playwright.sync_api import expect

from server_sim.theory import load_game
from tests.support.browser import DESKTOP, PHONE, move, plotted, read_briefing
from tests.support.games import random_game

pytestmark = pytest.mark.slow


def ask(page, button):
    page.get_by_role("button", name=button, exact=True).click()
    expect(page.locator("#run-status")).to_have_text("Done", timeout=60_000)


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


@pytest.mark.parametrize("device", [PHONE, DESKTOP], ids=["phone", "desktop"])
def test_the_essays_game_is_explained(server, new_page, device):
    page = new_page(device)
    page.goto(f"{server.url}/solver/")
    ask(page, "Solve")
    expect(page.locator("#equilibria li").first).to_contain_text("A gets 3.2 and B gets 2")
    expect(page.locator("#optimum")).to_contain_text("A gets 2 and B gets 10")
    expect(page.locator("#table td.stable u")).to_have_text(["3.2", "2", "0", "0"])
    expect(page.locator("#in-turn .line:has(.good) bdi:not(.player)")).to_have_text(["4", "2"])
    expect(page.locator("#repeated")).to_contain_text("It takes δ ≥ 0.6 to deter")
    expect(page.locator("#threats li").first).to_contain_text(
        "B gains 10 by playing “1” in place of “inf”"
    )
    assert plotted(page, "stability")["yours"]["x"] == [0.9, 0.9]
    assert plotted(page, "reach")["equilibria"]["x"] == [3.2, 0]
    assert fits(page)

    page.get_by_role("link", name="Change it").click()
    page.get_by_text("When it is repeated").click()
    page.get_by_label("A’s patience").fill("0,5")
    ask(page, "Solve")
    expect(page.locator("#threats li").nth(1)).to_contain_text("Too mild")


def test_a_pasted_table_is_mended_solved_and_exported(server, new_page, tmp_path):
    page = new_page(DESKTOP)
    page.goto(f"{server.url}/solver/")
    table = page.get_by_label("The table", exact=True)
    table.fill("\t<b>L</b>\tR\nU\t(2; 0)\t(0; 1)\nD\t(0; 1)")
    page.get_by_role("button", name="Solve").click()
    expect(page.locator(".errorlist")).to_contain_text("cell C3 (row 3, column 3): is empty")
    expect(page.get_by_role("button", name="Solve")).to_be_enabled()
    table.fill(table.input_value() + "\t(1,0; 0)")
    ask(page, "Solve")
    expect(page.locator("#equilibria")).to_contain_text("“<b>L</b>” with probability 1/3 (33.33%)")
    with page.expect_download() as download:
        page.get_by_role("link", name="game.nfg").click()
    assert load_game(download.value.path()).moves == (("U", "D"), ("<b>L</b>", "R"))
    expect(page.locator("#repeated")).to_contain_text("Suppose they move at once")

    page.go_back()
    expect(table).to_have_value(re.compile("<b>L</b>"))
    ask(page, "Solve")
    expect(page.locator("#equilibria")).to_contain_text("with probability 1/3")


def test_a_refused_file_is_named_as_it_is_spelled(server, new_page, tmp_path):
    (tmp_path / "game.json").write_text("{")
    page = new_page(DESKTOP)
    page.goto(f"{server.url}/solver/")
    page.locator("#game-file").set_input_files(tmp_path / "game.json")
    expect(page.locator(".errorlist")).to_contain_text("The file “game.json”: ")


def test_a_long_solve_shows_progress_and_can_be_cancelled(server, new_page, tmp_path):
    (tmp_path / "large.json").write_text(json.dumps(random_game(0, 18, 18, 999).to_json()))
    page = new_page(DESKTOP)
    page.goto(f"{server.url}/solver/")
    page.locator("#game-file").set_input_files(tmp_path / "large.json")
    page.get_by_role("button", name="Solve").click()
    expect(page.locator("#progress")).to_have_attribute("value", re.compile(r"[1-9]"))
    page.get_by_role("button", name="Cancel").click()
    expect(page.locator("#run-status")).to_have_text("Cancelled")


def test_the_sandbox_leads_to_a_ranking_and_to_its_own_game(server, new_page):
    page = new_page()
    page.goto(f"{server.url}/sandbox/")
    ask(page, "What should LA do?")
    expect(page.locator("#advice h2")).to_have_text("LA does best with: Fair share")
    assert fits(page)
    page.goto(f"{server.url}/solver/")
    page.locator("[name=source]").last.check()
    page.get_by_label("Server and jobs").select_option(label="In the sandbox: Scenario 1")
    page.get_by_label("Policies in force").select_option(label="Fair share with a memory cap")
    ask(page, "Solve")
    expect(page.locator("#in-turn")).to_contain_text(
        "When B has a job, A plays “32” and B plays “8”"
    )


def test_a_trigger_is_judged(server, new_page):
    page = new_page()
    page.goto(f"{server.url}/solver/threats/")
    page.get_by_label("Patience").first.fill("1")
    page.get_by_role("button", name="Judge the threat").click()
    expect(page.locator(".errorlist")).to_contain_text("less than 1")
    page.get_by_label("Patience").first.fill("9/10")
    page.get_by_label("Rounds of punishment").fill("3")
    page.get_by_text("What punishing costs B").click()
    page.get_by_label("B’s loss").fill("10")
    page.get_by_label("B’s need").fill("1/4")
    ask(page, "Judge the threat")
    expect(page.locator("#cost")).to_contain_text("6.0975")


def test_a_tournament_leads_to_a_game_against_a_bot_and_to_its_fit(server, new_page):
    page = new_page()
    page.goto(f"{server.url}/solver/tournament/")
    page.get_by_label("Rounds in a game").fill("3")
    page.get_by_label("Games for each pair").fill("2")
    ask(page, "Hold the tournament")
    shares = plotted(page, "evolution-B")
    assert len(shares) == page.locator("#ranking-B li").count() == 11
    assert sum(each["y"][-1] for each in shares.values()) == pytest.approx(100, abs=0.01)
    assert fits(page)

    page.locator("#ranking-B [value=grim]").click()
    read_briefing(page)
    expect(page.locator("[data-seat=B]")).to_contain_text("Bot: Grim")
    move(page, "run:96")
    expect(page.locator("[data-score=A]")).to_be_visible()
    page.goto(page.url.replace("/play/", "/rooms/"))
    page.get_by_role("link", name="See it beside the theory").click()
    ask(page, "How rational was the play?")
    expect(page.locator("#rationality")).to_contain_text("100% of the moves were the best")

"""A teacher and three students play a game in Chromium, from the first start to the export."""

import csv
import json
import math
import sqlite3
from contextlib import closing
from itertools import count

import pytest
from playwright.sync_api import expect

from server_sim.play.draws import draw_game
from server_sim.play.rules import Rules
from tests.support.browser import DESKTOP, create_room, join, move, plotted, read_briefing, role_on
from tests.support.server import PASSWORD, Server

NICKNAMES = ["<img src=x onerror=x()>", "=1+1", "Søren 🦦"]

# B has a job in every round, none is urgent, and a worker takes 1 GB.
HEAVY = [10 * math.sqrt(96 / 112), 10 * math.sqrt(0.5), 10 * math.sqrt(0.25)]
LIGHT = [10 * (32 * 16 / 112 / 16) ** 3, 10, 10]
PRICE = [0, 0.2, 0.2 + 0.3 + 2]
SCORES = [
    {"A": heavy, "B": light, "LA": (heavy + light) / 2 - price}
    for heavy, light, price in zip(HEAVY, LIGHT, PRICE, strict=True)
]


def load_the_dice(server):
    with closing(sqlite3.connect(f"{server.facts['data_dir']}/db.sqlite3")) as database, database:
        [[stored]] = database.execute("SELECT contents FROM classroom_part")
        contents = json.loads(stored)
        # LA starts with the first three levers.
        spec = contents["lessons"][0]["rules"]
        spec["levers"].sort(key=lambda lever: lever["key"] not in ("reserve-b", "on-demand-b"))
        database.execute("UPDATE classroom_part SET contents = ?", [json.dumps(contents)])
        rules = Rules.parse(spec)
        seed = next(
            seed
            for seed in count()
            if all(
                d.need and d.urgency == d.worker_memory_factor == 1 for d in draw_game(rules, seed)
            )
        )
        database.execute("UPDATE classroom_room SET seed = ?", [seed])


def expect_scores(pages, scores):
    for page in pages:
        for role, score in scores.items():
            expect(page.locator(f"[data-score={role}] .points")).to_have_text(f"{score:.1f}")


def go_on(pages):
    for page in pages:
        page.get_by_role("button", name="Next round").click()


def test_a_class_plays_a_whole_game(tmp_path, new_page):
    with Server(tmp_path) as server:
        teacher = new_page(DESKTOP)
        teacher.goto(server.facts["setup_url"])
        teacher.get_by_label("Username").fill("teacher")
        for field in ("password1", "password2"):
            teacher.locator(f"[name={field}]").fill(PASSWORD)
        teacher.get_by_role("button", name="Create account").click()
        teacher.wait_for_url("**/rooms/new/")
        code = create_room(teacher, server.url, "Tuesday", rounds=3)
        load_the_dice(server)

        students = [new_page() for _nickname in NICKNAMES]
        for page, nickname in zip(students, NICKNAMES, strict=True):
            join(page, server.url, code.lower(), nickname)
        expect(teacher.locator("#players bdi")).to_have_text(NICKNAMES)
        teacher.get_by_role("button", name="Start the game").click()
        seated = {role_on(page): page for page in students}
        nicknames = {role: NICKNAMES[students.index(page)] for role, page in seated.items()}
        heavy, light, administrator = seated["A"], seated["B"], seated["LA"]

        # Round 1: A crowds B out, and two of them reload in the middle of it.
        for page in students:
            read_briefing(page)
        move(heavy, "run:96")
        expect(teacher.locator("[data-group='1'] [data-seat=A]")).to_contain_text("96 workers")
        heavy.reload()
        light.reload()
        for page in (heavy, light):
            expect(page.locator("#picture [data-user=A]")).to_contain_text("96 workers")
        heavy.locator("[name=prediction][value='16']").check()
        heavy.get_by_role("button", name="Predict").click()
        assert (role_on(heavy), role_on(light)) == ("A", "B")
        move(light, "run:16")
        move(administrator, "switch_on:reserve-b")
        expect_scores(students, SCORES[0])
        expect(heavy.locator("#stage h2")).to_have_text(
            "At the deadline, B’s report was only 29% done."
        )
        expect(heavy.locator(".verdict.right")).to_contain_text("16 workers")
        expect(light.locator("[data-score=B]")).to_contain_text("had to share the cores with A")
        for page in students:
            cores, memory = plotted(page, "cores"), plotted(page, "memory")
            assert cores["A"]["x"] == [0, 100]
            assert cores["A"]["own"] == pytest.approx([32 * 96 / 112] * 2)
            assert cores["B"]["own"] == pytest.approx([32 * 16 / 112] * 2)
            assert cores["B"]["y"] == pytest.approx([32, 32])
            assert memory["A"]["own"] == pytest.approx([96, 96 + 4 * 96 / 112])
            assert memory["B"]["y"] == pytest.approx([112, 112 + 4 * 96 / 112 + 4 * 32 / 112])
        expect(teacher.locator("[data-seat=B]")).to_contain_text("Reading the result")
        expect(teacher.locator("#groups .points")).to_have_count(0)
        teacher.get_by_label("Show scores").check()
        expect(teacher.locator("[data-seat=B] .points")).to_have_text(f"{LIGHT[0]:.1f}")
        go_on(students)

        # Round 2: the reservation holds, B replies in advance, and the teacher pauses.
        light.get_by_text("Reply in advance").click()
        light.get_by_text("Set your reply to each move").click()
        light.locator("label.plan-row").nth(2).locator("select").select_option(label="16 workers")
        teacher.get_by_role("button", name="Pause").click()
        expect(heavy.locator("#paused")).to_be_visible()
        move(heavy, "run:32")
        expect(heavy.locator("#toasts")).to_contain_text("The teacher has paused the game.")
        teacher.get_by_role("button", name="Resume").click()
        expect(heavy.locator("#paused")).to_be_hidden()
        assert heavy.locator("#toasts").inner_text() == ""
        move(heavy, "run:32")
        move(administrator, "switch_on:on-demand-b")
        expect_scores(students, SCORES[1])
        assert plotted(heavy, "cores")["A"]["own"] == pytest.approx([16, 16])
        go_on(students)

        # Round 3: the server restarts, and B leaves its reserved cores idle.
        move(heavy, "run:8", nice=10)
        expect(light.locator("#stage")).to_contain_text("A’s workers give way (nice 10)")
        server.stop()
        expect(light.locator("#toasts")).to_contain_text("The connection is lost")
        server.start()
        expect(light.locator("#toasts")).to_be_empty()
        move(light, "on_demand:0")
        expect_scores(students, SCORES[2])
        assert plotted(light, "cores")["Idle"]["own"] == pytest.approx([24, 24])
        assert plotted(light, "extra-0")["B"]["own"] == pytest.approx([16, 16])

        expect(teacher.locator("#room-status")).to_have_text("Ended")
        for role, page in seated.items():
            total = f"{sum(scores[role] for scores in SCORES):.1f}"
            page.get_by_role("button", name="See how it ended").click()
            expect(page.locator(".happened")).to_contain_text(f"scored {float(total):g} points")
            expect(page.locator(".idea h2")).to_have_text("The tragedy of the commons")
            expect(teacher.locator(f"[data-seat={role}] .points")).to_have_text(total)
            assert page.evaluate("document.documentElement.scrollWidth") == 390

        teacher.get_by_role("link", name="History").click()
        teacher.get_by_role("link", name="Tuesday").click()
        with teacher.expect_download() as download:
            teacher.get_by_role("link", name="CSV for R").click()
        with download.value.path().open(encoding="utf-8-sig", newline="") as file:
            rows = list(csv.DictReader(file))
        teacher.get_by_role("link", name="Group 1").click()
        teacher.get_by_label("Show round 1").click()
        expect_scores([teacher], SCORES[0])
        assert plotted(teacher, "cores")["B"]["own"] == pytest.approx([32 * 16 / 112] * 2)

    assert [(row["round"], row["role"], float(row["score"])) for row in rows] == [
        (str(number), role, pytest.approx(score))
        for number, scores in enumerate(SCORES, start=1)
        for role, score in scores.items()
    ]
    assert [(row["made_by"], row["action"], row["workers"] or row["lever"]) for row in rows] == [
        ("player", "run", "96"),
        ("player", "run", "16"),
        ("player", "switch_on", "reserve-b"),
        ("player", "run", "32"),
        ("plan", "run", "16"),
        ("player", "switch_on", "on-demand-b"),
        ("player", "run", "8"),
        ("player", "on_demand", ""),
        ("", "", ""),
    ]
    exported = {row["role"]: row["nickname"] for row in rows}
    assert exported == {role: name.replace("=1", "'=1") for role, name in nicknames.items()}
    assert all("After an outage" in line for line in server.log().splitlines()), server.log()

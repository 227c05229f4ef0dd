"""The example client plays beside a student, with a token from the console."""

import os
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from tests.served.test_live import assert_is_accessible
from tests.support.browser import DESKTOP, join, move, new_room, press, sign_in
from tests.support.manual import ROOT

pytestmark = pytest.mark.slow


def test_the_example_client_plays_a_round_with_a_student(server, new_page):
    console, phone = new_page(DESKTOP), new_page()
    teacher = sign_in(console, server)
    room = new_room(teacher, lesson="escalation", rounds=1, has_chat=True)
    console.goto(server.url + room["page"])
    press(console, "Let a program play")
    console.get_by_label("The program’s name").fill("<b>Robot")
    press(console, "Make its token")
    expect(token := console.get_by_label("Token", exact=True)).not_to_have_value("")
    assert_is_accessible(console)
    command = [sys.executable, ROOT / "examples/program_player.py", server.url]
    environment = os.environ | {"SEAT_TOKEN": token.input_value()}
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as client:
        try:
            console.locator("#program").get_by_role("button", name="Close").click()
            join(phone, server.url, room["code"], "Otter")
            expect(console.locator("#tally")).to_have_text("1 student here · 1 program")
            expect(console.locator("#players li", has_text="Robot")).to_have_text(
                "<b>Robot(program)"
            )
            press(console, "Start the game")
            while not phone.locator("[data-briefing=last]").is_visible():
                phone.locator("[data-briefing=next]").click()
            expect(phone.locator("#stage")).to_contain_text("a computer program, “<b>Robot”")
            move(phone, "run:2")
            expect(phone.locator("#chat-hint")).to_contain_text(
                "program in your group", use_inner_text=True
            )
            expect(phone.locator(".seats li", has_text="<b>Robot")).to_contain_text("Program")
            expect(console.locator("#chat p", has_text="Hello")).to_contain_text("Program")
            expect(console.locator("#room-status")).to_have_text("Ended")
            teacher.control(room["page"], "end")
            assert client.communicate(timeout=30)[0].startswith("Round 1: start ")
        finally:
            client.kill()
    assert client.returncode == 0

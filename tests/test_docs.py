import re

import pytest
from django.utils.text import slugify

from games.classroom.exports.answers import ANSWERS
from games.classroom.exports.participation import CHAT, PARTICIPATION
from games.classroom.exports.rounds import COLUMNS, LEVERS, SUMMARY
from games.cli import main
from server_sim import Actor, Scenario, Server, simulate
from server_sim.io.documents import parse_document
from server_sim.io.tables.fields import FIELDS
from server_sim.lessons import Lesson, shipped_lessons
from server_sim.play.bots import BOTS
from server_sim.play.live_rules import LiveRules
from server_sim.play.payoffs import PayoffMatrix, Payoffs
from server_sim.play.rules import Lever, Regime, Rules
from server_sim.policies import policy_kinds
from server_sim.theory import ServerGame
from server_sim.traces import AdviceRequest, ReadOptions, Setup
from server_sim.traces.advice.request import ALL_FAMILIES
from tests.support.manual import PAGES, ROOT, blocks


@pytest.mark.parametrize("code", blocks("python"), ids=lambda code: code[:30])
def test_python_examples_hold(code, unplug):
    assert "assert" in code
    exec(code, {"__name__": "__main__"})


@pytest.mark.parametrize("text", blocks("yaml"), ids=lambda text: text[:30])
def test_scenario_examples_run_to_their_end(text):
    result = simulate(Scenario.parse(parse_document(text.encode())))
    assert all(actor.finished_at for actor in result.actors)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_a_page_and_its_heading(page):
    def leads_somewhere(file, heading):
        if not (target := page.parent / file if file else page).exists():
            return False
        titles = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE) if heading else []
        return not heading or heading in (slugify(title) for title in titles)

    links = re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text())
    assert [link for link in links if not leads_somewhere(*link)] == []


def test_every_key_and_column_is_in_the_manual():
    manual = "".join(page.read_text() for page in PAGES)
    schemas = (Scenario, Server, Actor, ServerGame, *policy_kinds(in_real_time=True).values())
    schemas += (
        Lesson,
        Rules,
        Lever,
        Regime,
        Payoffs,
        PayoffMatrix,
        AdviceRequest,
        ReadOptions,
        LiveRules,
    )
    names = {
        *COLUMNS,
        *PARTICIPATION,
        *CHAT,
        *SUMMARY,
        *LEVERS,
        *ANSWERS,
        *main.commands,
        *shipped_lessons(),
        *BOTS,
        *ALL_FAMILIES,
        *Setup.model_fields,
        *FIELDS,
        *policy_kinds(in_real_time=True),
        *(key for each in schemas for key in each.model_fields),
    }
    assert {name for name in names if f"`{name}`" not in manual} == set()


@pytest.mark.parametrize("page", ["docs/architecture.md", "CONTRIBUTING.md"])
def test_the_files_and_functions_that_a_guide_names_exist(page):
    text = (ROOT / page).read_text()
    paths = re.findall(r"`((?:frontend|games|server_sim|tests)/[\w./]+)`", text)
    assert paths
    assert [path for path in paths if not (ROOT / path).exists()] == []
    defined = re.findall(r"`(\w+)` in\s+`(\w+/[\w/]+\.py)`", text)
    missing = [
        (name, path)
        for name, path in defined
        if not re.search(rf"^(def |class |){name}\b", (ROOT / path).read_text(), re.MULTILINE)
    ]
    assert missing == []

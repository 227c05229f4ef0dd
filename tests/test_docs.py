import re
from importlib.metadata import version

import pytest
import yaml
from django.utils.text import slugify

from games.classroom.exports.answers import ANSWERS
from games.classroom.exports.participation import CHAT, PARTICIPATION
from games.classroom.exports.rounds import COLUMNS, LEVERS, SUMMARY
from scripts import reference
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


def name_of(page):
    return page.relative_to(ROOT).as_posix()


@pytest.mark.parametrize("page", [each for each in PAGES if blocks("python", [each])], ids=name_of)
def test_python_examples_hold(page, unplug, tmp_path, monkeypatch):
    """A page's examples run in order, as in one file."""
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "__main__"}
    for code in blocks("python", [page]):
        assert "assert" in code
        exec(code, names)


@pytest.mark.parametrize("text", blocks("yaml"), ids=lambda text: text[:30])
def test_scenario_examples_run_to_their_end(text):
    result = simulate(Scenario.parse(parse_document(text.encode())))
    assert all(actor.finished_at for actor in result.actors)


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_lead_to_a_page_and_its_heading(page):
    def leads_somewhere(file, heading):
        if not (target := page.parent / file if file else page).exists():
            return False
        titles = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE) if heading else []
        return not heading or heading in (slugify(title) for title in titles)

    links = re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text())
    own = [link for link in links if not link[0].startswith("https://")]
    assert [link for link in own if not leads_somewhere(*link)] == []


def test_the_generated_reference_is_current():
    stale = [file.name for file, text in reference.pages().items() if file.read_text() != text]
    assert stale == [], "Run `make reference`."


def test_every_page_is_in_the_contents_and_the_sites_menu_and_every_picture_is_used():
    docs, menu = ROOT / "docs", (ROOT / "zensical.toml").read_text()
    pages = [page.relative_to(docs).as_posix() for page in docs.rglob("*.md")]
    assert [page for page in pages if f'"{page}"' not in menu] == []
    contents = (docs / "README.md").read_text()
    unlisted = [page for page in pages if f"({page})" not in contents and "python/" not in page]
    assert unlisted == ["README.md"]
    manual = "".join(page.read_text() for page in PAGES)
    assert [each.name for each in docs.glob("images/*") if f"/{each.name})" not in manual] == []


def test_the_citation_names_this_release():
    assert yaml.safe_load((ROOT / "CITATION.cff").read_text())["version"] == version("server-sim")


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

"""Every word that the server puts on a page passes through gettext."""

import json
import re
import shutil
import subprocess
from html.parser import HTMLParser
from pathlib import Path

import pytest
from django.core.management import call_command
from django.urls import reverse
from django.utils import translation

from frontend.views.site import languages
from games.catalog.models import PolicySet, Sequence
from tests.support.api import api
from tests.support.needs import require
from tests.support.scenarios import essay

ROOT = Path(__file__).parents[2]
DANISH = ROOT / "frontend/locale/da/LC_MESSAGES"
MARKED = re.compile(r"⟦[^⟦⟧]*⟧")
SAME_IN_EVERY_LANGUAGE = re.compile(
    r"Server Commons|\b(A|B|LA|CSV|JSON|Excel|\w+\.(csv|xlsx))\b|http\S+"
)


class Words(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.found = []
        self.feed(re.sub(r"<(script|time)\b.*?</\1>", "", page, flags=re.DOTALL))

    def handle_data(self, data):
        self.found.append(data)

    def handle_starttag(self, tag, attributes):
        read = ("alt", "title", "aria-label", "placeholder", "data-confirm")
        self.found += [value for name, value in attributes if name in read]

    def unmarked(self):
        text = " ".join(self.found)
        while MARKED.search(text):
            text = MARKED.sub("", text)
        return set(re.findall(r"[A-Za-z]{2,}", SAME_IN_EVERY_LANGUAGE.sub("", text)))


@pytest.fixture
def bracketed(tmp_path, settings, monkeypatch):
    """A language made by the usual tools, in which every text is the English in brackets."""
    require("gettext")
    for package in ("frontend", "games", "server_sim"):
        ignore = shutil.ignore_patterns("vendor", "__pycache__", "locale*")
        shutil.copytree(ROOT / package, tmp_path / package, ignore=ignore)
    monkeypatch.chdir(tmp_path)
    settings.LOCALE_PATHS = [tmp_path / "locale"]
    folder = tmp_path / "locale/da/LC_MESSAGES"
    for domain in ("django", "djangojs"):
        call_command("makemessages", locale=["da"], domain=domain, verbosity=0)
    english = subprocess.check_output(["msgen", folder / "django.po"])
    bracket = ["msgfilter", "--keep-header", "--newline", "sed", "s/.*/⟦&⟧/"]
    catalogue = subprocess.check_output(bracket, input=english)
    subprocess.run(["msgfmt", "-o", folder / "django.mo", "-"], input=catalogue, check=True)
    settings.LANGUAGES = [("da", "Bracketed")]
    settings.LANGUAGE_CODE = "da"
    yield folder
    translation.deactivate()


def test_pages_and_scripts_can_be_translated(bracketed, new_class, signed_in, client, queued):
    room = new_class().room
    room.title = "1"
    room.save()
    run = api(signed_in, "post", "simulations", essay({"kind": "fair_share"})).json()
    solo = client.post("/play/", {"role": "A"}).url
    anonymous = ["/", "/sign-in/", "/runs/", "/nowhere/", f"/join/{room.code}/", solo, "/imports/"]
    anonymous += ["/learn/", "/teach/", "/run-a-server/", "/story/"]
    anonymous += ["/sandbox/", "/sandbox/scaling/", "/sandbox/file/", "/catalog/"]
    anonymous += [
        "/lessons/",
        f"/lessons/{room.lesson.uid}/",
        f"/sequences/{Sequence.objects.first().uid}/",
    ]
    anonymous += ["/catalog/servers/new/", f"/catalog/policy-sets/{PolicySet.objects.first().uid}/"]
    anonymous += ["/solver/", "/solver/threats/", "/solver/policies/", "/solver/tournament/"]
    plan = {"commons": {"scenario": essay({"kind": "fair_share"})}}
    advice = api(signed_in, "post", "advice", plan).json()
    teachers = ["/rooms/", "/rooms/new/", f"/rooms/{room.uid}/", f"/rooms/{room.uid}/review/"]
    teachers += [run["page"], advice["page"], "/account/", "/check/", "/lessons/import/"]
    teachers += [f"/rooms/{room.uid}/{end}/" for end in ("projector", "debrief")]
    course = api(signed_in, "post", "courses", {"title": "1"}).json()
    teachers += [course["page"] + end for end in ("students/", "gradebook/", "assignments/new/")]
    teachers += [course["page"], "/lti/"]
    anonymous += ["/machines/demo/"]
    teachers += [api(signed_in, "post", "machines", {"name": "1"}).json()["page"]]
    anonymous += ["/courses/example/", f"/enrol/{course['code']}/"]
    pages = {path: client.get(path).text for path in anonymous}
    pages |= {path: signed_in.get(path).text for path in teachers}
    not_ours = {
        room.code,
        "teacher",
        "Bracketed",
        "Brugernavn",
        "Adgangskode",
    }  # Django's own Danish.
    unmarked = {path: Words(page).unmarked() - not_ours for path, page in pages.items()}
    assert {path: words for path, words in unmarked.items() if words} == {}

    extracted = re.sub(r'"\n"', "", (bracketed / "djangojs.po").read_text())
    scripts = "".join(path.read_text() for path in Path("frontend/static/commons").rglob("*.js"))
    used = set(re.findall(r'\b_\(\s*"([^"]+)"', scripts))
    assert len(used) > 100
    assert {text for text in used if f'msgid "{text}"' not in extracted} == set()

    # Here, since extracting takes some seconds.
    for domain in ("django", "djangojs"):
        assert_is_in_danish(bracketed / f"{domain}.po", DANISH / f"{domain}.po")


def test_a_student_is_sent_the_words_of_their_own_scripts_and_no_others(client):
    require("gettext")
    extract = ["xgettext", "--language=JavaScript", "--from-code=UTF-8", "--no-wrap", "-o-", "-"]
    extracted = subprocess.check_output(extract, input=languages._students_source(), text=True)
    used = {json.loads(text) for text in re.findall(r'^msgid (".+")$', extracted, re.MULTILINE)}

    def sent(query):
        script = client.get(f"{reverse('translations')}?language=da{query}").text
        return set(json.loads(re.search(r"newcatalog = (\{.*?\n  \});", script, re.DOTALL)[1]))

    assert len(used) > 100
    assert used <= sent("&student") < sent("")
    assert "Job" in sent("") - sent("&student")


def assert_is_in_danish(extracted, catalogue):
    """If not, run `make translations`, fill the gaps, and run it again."""
    compared = subprocess.run(
        ["msgcmp", "--use-untranslated", catalogue, extracted], capture_output=True, text=True
    )
    assert (compared.returncode, compared.stderr) == (0, "")
    for gap in ("--untranslated", "--only-fuzzy"):
        assert subprocess.check_output(["msgattrib", gap, catalogue]) == b""
    compiled = subprocess.check_output(["msgfmt", "--check-format", "-o", "-", catalogue])
    assert compiled == catalogue.with_suffix(".mo").read_bytes()

"""Programs written against a release keep working. Each numbered folder describes one release.

`tests/games/test_released.py` does the same for stored data, and holds the exports' columns.
"""

import json
from pathlib import Path

import pytest
from django.utils import translation

from tests.public_api import surface

RELEASES = sorted(Path(__file__).parent.glob("[0-9]*"))
each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)


def recorded(release, section):
    return set((release / f"{section.__name__}.txt").read_text(encoding="utf-8").splitlines())


def breaking_changes(released, current):
    """A fact may be added, unless it makes something that was released need a new argument."""
    dropped = {f"no longer true: {fact}" for fact in released - current if " needs " not in fact}
    demanded = {
        f"new: {fact}"
        for fact in current - released
        if " needs " in fact and f"{fact.partition(' needs ')[0]} exists" in released
    }
    return sorted(dropped | demanded)


@each_release
@pytest.mark.parametrize("section", surface.SECTIONS, ids=lambda section: section.__name__)
def test_what_was_public_still_is(release, section):
    assert breaking_changes(recorded(release, section), section()) == []


def test_a_lost_name_and_a_new_required_argument_are_breaking_changes():
    released = {"f exists", "f takes a", "f needs a", "g exists"}
    current = {"f exists", "f takes a", "f takes b", "f needs b", "h exists", "h needs c"}
    assert breaking_changes(released, current) == ["new: f needs b", "no longer true: g exists"]


@each_release
def test_every_sentence_that_a_release_could_store_still_reads_in_danish(release):
    """A debrief stores its sentences in English. `make translations` keeps reworded ones."""
    sentences = [json.loads(line) for line in recorded(release, surface.storable_sentences)]
    assert len(sentences) > 1000
    with translation.override("da"):
        assert [each for each in sentences if translation.gettext(each) == each] == []

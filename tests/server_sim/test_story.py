"""The story's prose makes claims, and the engine has to bear them out."""

from dataclasses import replace

import pytest

from server_sim import story
from server_sim.lessons.ideas import COMMONS, idea_behind
from server_sim.story.days import WORKER_GB, Day
from tests.support.lessons import LESSONS


def steps(slug, kind):
    return [step for step in story.steps_of(slug) if step.kind == kind]


@pytest.mark.parametrize("slug", story.TITLES)
def test_a_chapter_goes_predict_play_see_name(slug):
    kinds = [step.kind for step in story.steps_of(slug) if step.kind != "tell"]
    assert kinds == ["predict", "play"] * len(steps(slug, "play")) + ["see", "name"]


@pytest.mark.parametrize("slug", story.TITLES)
def test_every_moment_can_be_reached_and_none_is_a_dead_end(slug):
    for play in steps(slug, "play"):

        def reachable(start, moments=play.moments):
            found = [start]
            for key in found:
                found += {to for _label, to in moments[key].moves} - set(found)
            return set(found)

        assert reachable(play.first) == play.moments.keys()
        for key in play.moments:
            assert any(play.moments[each].is_the_answer for each in reachable(key))


def test_the_answers_are_those_that_the_prose_goes_on_to_explain():
    answers = [str(s.answers[s.right]) for slug in story.TITLES for s in steps(slug, "predict")]
    assert answers == [
        *("34 minutes", "22%", "Nobody", "Yes", "No"),
        *("No", "50%", "Neither", "No", "No"),
    ]


def test_whoever_cuts_back_alone_at_the_end_of_the_arms_race_gets_less():
    [play] = steps("arms-race", "play")
    assert play.moments["32 32"].is_the_answer
    end = Day(32, 32, heavy_gb=WORKER_GB)
    assert end.once_heavy_adapts() == end
    assert all(replace(end, light=fewer).report < end.report for fewer in (4, 8, 16))


def test_two_of_the_administrators_ideas_fail_and_only_both_last_rules_work():
    [ideas], [rules] = (steps(slug, "see") for slug in ("administrator", "real-server"))
    assert [bar.value == 1 for bar in ideas.bars] == [False, False, True, True, False]
    assert [bar.value == 1 for bar in rules.bars] == [False, False, True]


def test_each_shipped_lesson_ends_on_a_sentence_of_its_own():
    assert len({str(idea_behind(each.claim).sentence) for each in LESSONS.values()}) == len(LESSONS)
    assert idea_behind(None) == COMMONS

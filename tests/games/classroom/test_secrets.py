"""With the moves fixed, flipping a secret leaves the others' messages identical."""

import json
import re

import pytest

from games.classroom.realtime import snapshots, topics
from games.classroom.services.play import round_flow
from server_sim.play.choices import Choice, Plan, Reply, Role
from server_sim.play.draws import Draw
from tests.support.classroom import submit_plan, switch_on

CONSOLE = "console"
SECRETS = {
    "need": ("B", Draw(True, 1, 1), Draw(False, 1, 1)),
    "urgency": ("A", Draw(True, 3, 1), Draw(True, 1, 1)),
}


@pytest.fixture
def hear(new_class, sent, monkeypatch):
    def hear(draw, play):
        """All that each role and the console get: what is pushed, and what a reload fetches."""
        monkeypatch.setattr(round_flow, "draw_for", lambda game, seed, number: draw)
        monkeypatch.setattr("random.Random.shuffle", lambda self, players: None)
        lecture = new_class()
        heard = {
            role: sent[topics.of_player(lecture.room.pk, lecture.id_of(role))] for role in Role
        }
        heard[CONSOLE] = sent[topics.of_console(lecture.room.pk)]
        for _step in play(lecture):
            for role in Role:
                heard[role].append(lecture.view(role))
            heard[CONSOLE].append(snapshots.for_console(lecture.room.pk))
            heard[CONSOLE].append(
                snapshots.GroupHistories([lecture.group_state()]).history(
                    lecture.group_state(), None
                )
            )
        # Each game has its own rows, so their ids differ.
        return {who: re.sub(r'"(player|id)": \d+', "", json.dumps(m)) for who, m in heard.items()}

    return hear


def until_the_last_move(lecture):
    yield
    plan = Plan(replies=(Reply(to=Choice(workers=8), play=Choice(workers=16)),))
    submit_plan(lecture.id_of("B"), lecture.group_state().round.number, plan)
    yield
    lecture.move("A", 64)
    yield
    lecture.move("B", 16)
    yield


def two_whole_rounds(lecture):
    for lever in ("on-demand-b", "nice-a"):
        yield from until_the_last_move(lecture)
        lecture.move("LA", switch_on(lever))
        yield
        lecture.next_round()
    yield


def whole_game(lecture):
    yield from two_whole_rounds(lecture)
    lecture.play_round()
    yield


def who_can_tell(hear, secret, play):
    _owner, one, other = SECRETS[secret]
    first, second = hear(one, play), hear(other, play)
    return {who for who in first if first[who] != second[who]}


@pytest.mark.parametrize("secret", SECRETS)
def test_only_its_owner_knows_a_secret_until_the_result(hear, secret):
    assert who_can_tell(hear, secret, until_the_last_move) == {SECRETS[secret][0]}
    assert who_can_tell(hear, secret, two_whole_rounds) == {*Role, CONSOLE}


@pytest.mark.parametrize("secret", SECRETS)
def test_a_lesson_can_keep_secrets_until_the_game_is_over(hear, lesson, secret):
    lesson.settings["secrets_last"] = "game"
    assert who_can_tell(hear, secret, two_whole_rounds) == {SECRETS[secret][0]}
    assert who_can_tell(hear, secret, whole_game) == {*Role, CONSOLE}


def test_las_choice_is_hidden_from_the_users_until_the_result(hear):
    def choosing(lever):
        def play(lecture):
            lecture.move("LA", switch_on(lever))
            yield

        return hear(Draw(True, 1, 1), play)

    first, second = choosing("cap"), choosing("nice-a")
    assert {who for who in first if first[who] != second[who]} == {"LA"}

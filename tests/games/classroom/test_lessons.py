"""Each lesson in a room, from the practice round to the debrief and the export."""

import io
import json
from random import Random

import pytest

from games.accounts.models import Visitor
from games.classroom.models import Move
from games.classroom.realtime import snapshots
from games.classroom.services import debriefs
from games.classroom.services.rooms import creating
from games.history import import_export
from server_sim.errors import RefusedError
from server_sim.play.choices import Action, Choice, Plan, Reply
from server_sim.play.draws import draw_length
from tests.support.classroom import KEEP, submit_plan, switch_on
from tests.support.exports import exported, rows_in
from tests.support.lessons import IN_ROUNDS, LESSONS

ASKING = Choice(workers=32, asks=True)


@pytest.fixture(autouse=True)
def _seeded(monkeypatch):
    monkeypatch.setattr(creating.secrets, "randbits", lambda bits: 7)


@pytest.mark.parametrize("slug", IN_ROUNDS)
def test_people_and_bots_play_it_to_a_debrief(new_class, teacher, work, slug):
    rules = LESSONS[slug].with_rules(rounds=2).rules
    lecture = new_class(len(rules.seats) + 1, slugs=[slug], rounds=2, practice=True)
    lecture.play_out(Random(slug))
    work()
    [debrief] = debriefs.result_of(lecture.room.current_part().debrief).treatments
    assert len(debrief.by_round) == draw_length(rules, 7)
    assert len(debrief.students) == len(lecture.players)

    rows = rows_in(exported(lecture.room, "moves.csv"))
    assert len(rows) == 2 * len(rules.seats) * draw_length(rules, 7)
    for name, seat in lecture.group_state().seats.items():
        own = [float(row["score"]) for row in rows if (row["group"], row["role"]) == ("1", name)]
        assert sum(own) == pytest.approx(seat.score)
    content = exported(lecture.room, "all.json")
    copy = import_export.import_file(Visitor("", teacher.pk), io.BytesIO(content))
    assert json.loads(exported(copy, "all.json"))["tables"] == json.loads(content)["tables"]


def test_nothing_from_the_practice_round_counts(new_class):
    lecture = new_class(practice=True)
    assert lecture.view("B")["round"]["need"]
    lecture.play_round(lever=switch_on("cap"))
    assert lecture.view("A")["round"]["scores"]["A"] > 0
    lecture.next_round()
    view = lecture.view("A")
    assert (view["round"]["number"], view["round"]["levers"], view["seats"]["A"]["total"]) == (
        1,
        [],
        0,
    )


def test_a_request_goes_to_la_who_still_has_its_own_move(new_class):
    lecture = new_class(slugs=["ask-for-more"])
    lecture.move("A", ASKING)
    assert (lecture.view("LA")["turn"], lecture.view("B")["turn"]) == ("answer", None)
    submit_plan(lecture.id_of("B"), 1, Plan(replies=(Reply(to=ASKING, play=Choice()),)))
    lecture.move("LA", Choice(action=Action.REFUSE))
    with pytest.raises(RefusedError, match="already moved"):
        lecture.move("LA", Choice(action=Action.GRANT))
    assert lecture.view("LA")["turn"] == "LA"
    lecture.move("LA", KEEP)
    heavy, _light, administrator = rows_in(exported(lecture.room, "moves.csv"))
    assert (heavy["fraction_done"], administrator["answer"]) == ("0.5", "refuse")


def test_a_request_that_la_ignores_is_answered_by_a_bot(new_class):
    lecture = new_class(slugs=["ask-for-more"])
    lecture.move("LA", KEEP)
    lecture.move("A", ASKING)
    lecture.wait(61)
    assert Move.objects.get(role="answer").source == "timeout"
    assert lecture.group_state().on_turn == ("B",)


def test_flipping_one_bs_need_and_move_changes_nothing_for_the_others(new_class):
    lecture = new_class(5, slugs=["many-light-users"])
    lecture.move("A", 32)
    lecture.move("B2", 8)

    def heard():
        views = {seat: lecture.view(seat) for seat in lecture.group_state().seats}
        return views | {"console": snapshots.GroupSnapshot(lecture.group_state()).for_onlooker()}

    before, row = heard(), lecture.group_state().round
    row.other_needs = str(1 - int(row.other_needs[0])) + row.other_needs[1]
    row.save()
    Move.objects.filter(role="B2").update(workers=16)
    assert {who for who, view in heard().items() if view != before[who]} == {"B2"}


def test_no_student_is_told_when_a_random_game_ends(new_class, monkeypatch):
    def first_round(seed):
        monkeypatch.setattr(creating.secrets, "randbits", lambda bits: seed)
        lecture = new_class(slugs=["overload-penalty"], rounds=1)
        view = lecture.view("LA")
        del view["seats"]
        return draw_length(lecture.group_state().game.rules, seed), view

    rules = LESSONS["overload-penalty"].with_rules(rounds=1).rules
    short = next(seed for seed in range(99) if draw_length(rules, seed) == 1)
    (one, ending), (many, lasting) = first_round(short), first_round(7)
    assert (one, many > 1) == (1, True)
    assert ending == lasting

"""Live lessons through the services. Each `TickLoop` stands for a web process."""

import io
import json

import pytest

from frontend.presenters import debriefing
from games.accounts.models import Visitor
from games.catalog import entries
from games.catalog.models import Lesson
from games.classroom.live.tick_loop import ActionRequest, TickLoop
from games.classroom.live.viewers import Viewer
from games.classroom.models import Clock, LoggedAction
from games.classroom.queries import raw_sql
from games.classroom.realtime import topics
from games.classroom.services import debriefs
from games.classroom.services.rooms import controls, parts
from games.classroom.services.students import merging, seating
from games.history import import_export
from server_sim import InputError, lessons
from server_sim.errors import RefusedError
from server_sim.live.actions import LiveAction
from tests.support.exports import exported, rows_in
from tests.support.live import live_lesson

START = LiveAction(kind="start", number=1, workers=32)


class Screen:
    def __init__(self, lecture, role="A", group=1, kind="player"):
        self.player_id = lecture.id_of(role, group) if kind == "player" else None
        self.part, self.is_behind = lecture.room.current_part(), False
        self.viewer = Viewer(self.part.pk, kind, self.player_id, lambda: self.is_behind)
        self.seen, self.samples, self.frames = {}, [], []

    def take(self, text):
        self.frames.append(frame := json.loads(text))
        self.seen |= frame["changes"]
        self.samples += frame["samples"]

    def do(self, stage, action):
        if refusal := stage.apply_actions([ActionRequest(self.part.pk, self.player_id, action)])[0]:
            raise refusal


def step(stage, *screens):
    by_viewer = {screen.viewer: screen for screen in screens}
    for viewer, text in stage.step(list(by_viewer)):
        by_viewer[viewer].take(text)


def play(lecture, seconds, *audiences):
    for _step in range(4 * seconds):
        lecture.time.shift(0.25)
        raw_sql.mark_seen(lecture.connected)
        for audience in audiences:
            step(*audience)


@pytest.fixture
def live_class(new_class, teacher):
    def live_class(students=3, slug="live-server", seconds=16):
        spec = lessons.Lesson.parse(live_lesson(slug, seconds=seconds, deadline=40, mean_gap=4))
        row = entries.create(Lesson, Visitor("", teacher.pk), "Live", spec)
        lecture = new_class(students, slugs=[row.slug])
        lecture.read_briefings()
        # The clock starts three seconds after the last briefing. Two of those are left.
        lecture.time.shift(1)
        return lecture

    return live_class


def test_two_processes_show_one_game_and_only_one_ticks_it(live_class):
    lecture, one, other = live_class(), TickLoop(), TickLoop()
    heavy, administrator = Screen(lecture), Screen(lecture, "LA")
    play(lecture, 4, (one, heavy), (other, administrator))
    heavy.do(other, START)
    administrator.do(one, LiveAction(kind="switch_on", target="escalating"))
    play(lecture, 2, (one, heavy), (other, administrator))
    assert Clock.objects.get().tick == heavy.seen["tick"] == 17
    assert heavy.samples == administrator.samples
    assert (heavy.samples[8][0], heavy.samples[9][0]) == (0, 24)
    assert "task" not in administrator.seen
    with pytest.raises(RefusedError, match="running already"):
        heavy.do(one, START)
    assert LoggedAction.objects.filter(kind="start").count() == 1


def test_when_its_process_dies_another_goes_on_from_the_same_tick_after_a_count(live_class):
    lecture, dying = live_class(), TickLoop()
    before = Screen(lecture)
    play(lecture, 3, (dying, before))
    before.do(dying, START)
    play(lecture, 2, (dying, before))
    lecture.time.shift(60)
    after = Screen(lecture)
    step(new := TickLoop(), after)
    assert (after.seen["countdown"], after.samples) == (3, before.samples)
    assert after.seen["own"] == before.seen["own"]
    play(lecture, 4, (new, after))
    assert after.seen["tick"] == before.seen["tick"] + 5


def test_a_pause_stops_the_clock_and_all_actions(live_class):
    lecture, stage = live_class(), TickLoop()
    heavy = Screen(lecture)
    play(lecture, 3, (stage, heavy))
    controls.pause(lecture.room.pk)
    tick = heavy.seen["tick"]
    play(lecture, 5, (stage, heavy))
    with pytest.raises(RefusedError, match="paused"):
        heavy.do(stage, START)
    with pytest.raises(RefusedError, match="Only the teacher"):
        controls.pause_alone(heavy.player_id, False)
    controls.resume(lecture.room.pk)
    play(lecture, 3, (stage, heavy))
    assert (heavy.seen["tick"], heavy.seen["is_playing"]) == (tick, True)
    play(lecture, 1, (stage, heavy))
    assert heavy.seen["tick"] == tick + 4


def test_frames_hold_changes_and_a_slow_phone_gets_one_for_many(live_class):
    lecture, stage = live_class(), TickLoop()
    quick, slow = Screen(lecture), Screen(lecture)
    play(lecture, 3, (stage, quick, slow))
    quick.do(stage, START)
    slow.is_behind, had = True, len(slow.frames)
    play(lecture, 5, (stage, quick, slow))
    assert quick.frames[-1]["changes"].keys() == {"tick", "top", "own"}
    assert len(quick.frames[-1]["samples"]) == 1
    slow.is_behind = False
    step(stage, quick, slow)
    assert (len(slow.frames), slow.seen, slow.samples) == (had + 1, quick.seen, quick.samples)


def test_a_bot_stands_in_for_whoever_has_left_and_a_removed_student_cannot_act(live_class):
    lecture, stage = live_class(seconds=30), TickLoop()
    heavy, light = Screen(lecture), Screen(lecture, "B")
    lecture.connected.remove(heavy.player_id)
    play(lecture, 16, (stage, light))
    assert list(LoggedAction.objects.filter(user="A").values_list("source", "kind")) == [
        ("timeout", "start")
    ]
    seating.remove(lecture.room.pk, light.player_id)
    with pytest.raises(RefusedError, match="no seat"):
        light.do(stage, START)


def test_the_teacher_has_the_levers_of_a_classs_server_only(live_class):
    switch, stage = LiveAction(kind="switch_on", target="fair-share"), TickLoop()
    with pytest.raises(RefusedError, match="no seat"):
        Screen(live_class(), kind="console").do(stage, switch)
    lecture = live_class(13, "live-commons")
    console, student = Screen(lecture, kind="console"), Screen(lecture, group=5)
    for action in (switch, LiveAction(kind="open", number=900)):
        with pytest.raises(RefusedError):
            student.do(stage, action)
    console.do(stage, switch)
    for name in ("late", "later", "latest"):
        lecture.come_late(name)
    play(lecture, 3, (stage, console, student))
    assert (student.seen["user"], student.seen["levers"]) == ("5.A", ["fair-share"])
    assert console.seen["server"] == [6 * 48, 6 * 90]


def test_the_projector_gets_the_sum_of_the_groups_and_what_runs_in_each(live_class):
    lecture, stage = live_class(6), TickLoop()
    wall, *heavy = Screen(lecture, kind="projector"), Screen(lecture), Screen(lecture, group=2)
    for screen in heavy:
        screen.do(stage, START)
    play(lecture, 3, (stage, wall))
    assert wall.samples[-1][:2] == [64, 0]
    assert wall.seen.keys() == {"is_playing", "countdown", "tick", "layers", "server", "groups"}
    assert wall.seen["groups"]["2"].keys() == {"top", "levers", "server", "speed", "down_until"}


def test_it_ends_by_itself_and_is_debriefed_exported_and_imported(live_class, teacher, work):
    lecture, stage = live_class(4, seconds=10), TickLoop()
    heavy = Screen(lecture)
    heavy.do(stage, START)
    play(lecture, 12, (stage, heavy))
    work()
    points = heavy.seen["tally"][0]
    assert (lecture.status(), heavy.seen["over"], heavy.viewer.is_done) == ("ended", True, True)
    assert lecture.group_state().seats["A"].score == pytest.approx(points, abs=0.05)
    [debrief] = debriefs.result_of(lecture.room.current_part().debrief).live
    own = next(each for each in debrief.students if each.id == heavy.player_id)
    assert (own.place, own.points) == (1, pytest.approx(points, abs=0.05))
    assert "A started 32 workers" in str(debrief.sentences[0])

    export, owner = exported(lecture.room, "all.json"), Visitor("", teacher.pk)
    copy = import_export.import_file(owner, io.BytesIO(export))
    assert json.loads(exported(copy, "all.json"))["tables"] == json.loads(export)["tables"]
    damaged = json.loads(export)
    damaged["live_logs"][0]["deeds"][0]["server"] = 9
    with pytest.raises(InputError, match="live_logs: does not fit"):
        import_export.import_file(owner, io.BytesIO(json.dumps(damaged).encode()))


def test_a_lesson_that_the_teacher_ends_early_is_over_on_every_screen(live_class):
    lecture, stage = live_class(), TickLoop()
    heavy = Screen(lecture)
    heavy.do(stage, START)
    play(lecture, 4, (stage, heavy))
    controls.end(lecture.room.pk)
    play(lecture, 1, (stage, heavy))
    assert (heavy.seen["over"], heavy.seen["tick"]) == (True, 9)
    assert (
        lecture.group_state().seats["A"].score
        == pytest.approx(heavy.seen["tally"][0], abs=0.05)
        != 0
    )


def test_the_time_for_reading_outlasts_a_pause_and_can_be_added_to(live_class):
    lecture = live_class()
    due_at = Clock.objects.get().due_at
    controls.pause(lecture.room.pk)
    lecture.time.shift(20)
    controls.resume(lecture.room.pk)
    controls.add_time(lecture.room.pk)
    assert (Clock.objects.get().due_at - due_at).total_seconds() == pytest.approx(50)


def test_of_two_starts_that_arrive_together_one_is_stored(live_class):
    heavy = Screen(live_class())
    refusals = TickLoop().apply_actions([ActionRequest(heavy.part.pk, heavy.player_id, START)] * 2)
    assert (list(map(bool, refusals)), LoggedAction.objects.filter(kind="start").count()) == (
        [False, True],
        1,
    )


def test_a_bot_that_fails_stops_no_clock(live_class, monkeypatch):
    lecture, stage = live_class(), TickLoop()
    monkeypatch.setattr("server_sim.live.bots.bot_actions", lambda *given: 1 / 0)
    play(lecture, 4, (stage, heavy := Screen(lecture)))
    assert heavy.seen["tick"] == 9


def test_whoever_comes_at_the_last_moment_is_in_no_mean(live_class, work):
    lecture, stage = live_class(seconds=10), TickLoop()
    heavy = Screen(lecture)
    heavy.do(stage, START)
    play(lecture, 10, (stage, heavy))
    lecture.come_late("late")
    play(lecture, 2, (stage, heavy))
    work()
    [debrief] = debriefs.result_of(lecture.room.current_part().debrief).live
    assert len(debrief.students) == 4
    assert {role: round(debrief.scores[role], 1) for role in heavy.seen["points"]} == heavy.seen[
        "points"
    ]


def test_a_live_lesson_is_not_compared_with_one_in_rounds(new_class):
    with pytest.raises(RefusedError, match="can only be compared"):
        new_class(slugs=["live-server", "memory"])


def test_a_student_who_was_away_and_an_idle_la_are_in_every_table(live_class, work):
    lecture, stage = live_class(seconds=40), TickLoop()
    heavy = Screen(lecture)
    lecture.connected.remove(heavy.player_id)
    play(lecture, 50, (stage, heavy))
    work()

    scores = {row["role"]: row for row in rows_in(exported(lecture.room, "scores.csv"))}
    took_part = {r["nickname"]: r for r in rows_in(exported(lecture.room, "participation.csv"))}
    assert {role: row["by_student"] for role, row in scores.items()} == {
        "A": "0",
        "B": "1",
        "LA": "1",
    }
    assert float(scores["A"]["points"]) > 0
    for row in scores.values():
        own = took_part[row["nickname"]]
        assert (own["parts"], float(own["points"])) == ("1", round(float(row["points"]), 2))
    [summary] = debriefing.for_student(lecture.group_state().players["A"])["summaries"]
    assert "not ranked" in summary["sentences"][-1]


def test_a_bot_in_las_seat_is_left_out_of_las_live_mean(live_class, work):
    lecture, stage = live_class(5, seconds=40), TickLoop()
    heavy, administrator = Screen(lecture), Screen(lecture, "LA")
    play(lecture, 6, (stage, heavy, administrator))
    heavy.do(stage, START)
    play(lecture, 44, (stage, heavy, administrator))
    work()
    [found] = debriefs.result_of(lecture.room.current_part().debrief).live
    assert lecture.group_state(1).seats["LA"].score != lecture.group_state(2).seats["LA"].score
    assert (found.scores["LA"], found.bill) == (lecture.group_state(1).seats["LA"].score, 0)


def test_a_live_lesson_stays_listed_when_the_next_one_starts(live_class):
    lecture = live_class()
    parts.regroup(lecture.room.pk)
    lecture.status()
    lecture.read_briefings()
    play(lecture, 4, (TickLoop(), Screen(lecture)))
    parts.regroup(lecture.room.pk)
    lecture.status()
    assert [part.number for part in lecture.room.parts_worth_listing()] == [2, 3]


@pytest.mark.parametrize("slug", ["live-server", "live-commons"])
def test_the_console_gets_each_seats_points_and_the_projector_does_not(live_class, slug):
    lecture, stage = live_class(slug=slug), TickLoop()
    console, projector = Screen(lecture, kind="console"), Screen(lecture, kind="projector")
    play(lecture, 4, (stage, console, projector))
    assert {"A", "B"} <= console.seen["groups"]["1"]["points"].keys()
    assert not [each for each in projector.seen.get("groups", {}).values() if "points" in each]


def test_removing_a_student_after_the_lesson_leaves_their_score(live_class, sent):
    lecture = live_class()
    administrator = Screen(lecture, "LA")
    play(lecture, 22, (TickLoop(), administrator))
    before = exported(lecture.room, "scores.csv")
    sent.clear()
    seating.remove(lecture.room.pk, administrator.player_id)
    assert exported(lecture.room, "scores.csv") == before
    assert sent[topics.of_player(lecture.room.pk, administrator.player_id)] == [{"type": "stale"}]
    parts.rotate_roles(lecture.room.pk)
    assert not any(seat.kept_for_id for t in lecture.states() for seat in t.seats.values())


def test_merging_in_mid_game_keeps_the_seat_that_the_student_is_playing(live_class):
    lecture, stage = live_class(seconds=40), TickLoop()
    first = lecture.id_of("A")
    lecture.come_late("again")
    again = Screen(lecture, "A", 2)
    play(lecture, 4, (stage, again))
    again.do(stage, START)
    merging.merge(lecture.room.pk, first, again.player_id)
    assert lecture.seating()[1] == {"A": first}


def test_a_prediction_sends_no_frame_to_the_others(live_class):
    lecture, stage = live_class(), TickLoop()
    heavy, light = Screen(lecture), Screen(lecture, "B")
    play(lecture, 4, (stage, heavy, light))
    before = len(heavy.frames)
    light.do(stage, LiveAction(kind="predict", workers=32))
    step(stage, heavy, light)
    assert (len(heavy.frames), light.seen["predicting"]["given"]) == (before, 32)


def test_the_projector_gets_no_rules_where_groups_play_treatments(new_class):
    lecture = new_class(6, slugs=["live-server", "live-server"], rounds=None)
    console, projector = Screen(lecture, kind="console"), Screen(lecture, kind="projector")
    play(lecture, 1, (TickLoop(), console, projector))
    assert [s.seen["groups"]["1"]["levers"] for s in (console, projector)] == [["shutdown"], []]

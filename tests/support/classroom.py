"""A class that plays through the services, with time standing still until told to pass."""

import json
from hashlib import md5

from django.db.models import F

from games.accounts.models import Visitor
from games.catalog.models import Lesson
from games.classroom.models import Group
from games.classroom.queries import raw_sql
from games.classroom.queries.groups import load_groups
from games.classroom.realtime import snapshots
from games.classroom.services.play import deadlines, moves
from games.classroom.services.rooms import creating, parts
from games.classroom.services.students import absence, joining, presence
from server_sim.play.choices import Action, Choice, Role, seat_of
from server_sim.play.predictions import Question
from server_sim.play.rounds import menu
from server_sim.play.visibility import observe

KEEP = Choice(action=Action.KEEP)


def _carry_out(act):
    if refusal := moves.apply_commands([act])[0]:
        raise refusal


def submit_move(player_id, round_number, choice):
    _carry_out(moves.SubmitMove(player_id, round_number, choice))


def submit_plan(player_id, round_number, plan):
    _carry_out(moves.SetPlan(player_id, round_number, plan))


def leave_result(player_id, round_number):
    _carry_out(moves.LeaveResult(player_id, round_number))


def enter(player_id):
    """What the player's page shows, once any forecasts have followed."""
    [(snapshot, _part)] = presence.enter([player_id])
    if snapshot.get("turn"):
        [state] = load_groups(Group.of_player(player_id))
        sight = observe(state.game.rules, state.round_state, snapshot["role"])
        options = state.game.previewer.options(sight, state.last_heavy_move)
        snapshot["options"] = [option.json for option in options]
    return json.loads(snapshots.as_text(snapshot))


def switch_on(lever):
    return Choice(action=Action.SWITCH_ON, lever=lever)


class Class:
    def __init__(self, lesson, teacher, time, students=3, *, rounds=3, start=True, **given):
        """`given` are the room's options, and perhaps `slugs` of other lessons or a `sequence`."""
        self.time, self.reads_at_once = time, given.pop("reads_at_once", True)
        owner = Visitor("teacher", teacher.pk)
        rows = [Lesson.objects.get(slug=slug) for slug in given.pop("slugs", ())] or [lesson]
        changes = {key: given.pop(key) for key in ("levers", "practice") if key in given}
        sequence, options = (
            given.pop("sequence", None),
            creating.Options(**{"move_seconds": 30, **given}),
        )
        if sequence:
            self.room = creating.for_sequence(owner, sequence, options)
        else:
            self.room = creating.for_lessons(owner, rows, options, rounds=rounds, **changes)
        self.players = [self.join(f"student {number}") for number in range(students)]
        self.connected = {player.pk for player in self.players}
        if start:
            parts.start(self.room.pk)

    def join(self, nickname):
        return joining.join(self.room.pk, Visitor(md5(nickname.encode()).hexdigest()), nickname)

    def come_late(self, nickname):
        player = self.join(nickname)
        self.connected.add(player.pk)
        return enter(player.pk)

    def group_state(self, number=1):
        return self.states()[number - 1]

    def states(self):
        current = Group.objects.filter(room=self.room, part__number=F("room__part_number"))
        return sorted(load_groups(current), key=lambda state: state.group.number)

    def id_of(self, role, group=1):
        return self.group_state(group).players[role].pk

    def view(self, role, group=1):
        return enter(self.id_of(role, group))

    def move(self, role, choice, group=1):
        choice = Choice(workers=choice) if isinstance(choice, int) else choice
        submit_move(self.id_of(role, group), self.group_state(group).round.number, choice)

    def play_round(self, heavy=32, light=16, lever=KEEP, group=1):
        for role, choice in zip(Role, (heavy, light, lever), strict=True):
            if role in self.group_state(group).on_turn:
                self.move(role, choice, group)

    def next_round(self, group=1):
        state = self.group_state(group)
        for role in state.still_reading():
            leave_result(state.players[role].pk, state.round.number)

    def play_out(self, rng):
        """Every student plays at random from what their own screen offers, to the lesson's end."""
        for _step in range(1000):
            if self.status() != "playing":
                return
            for state in self.states():
                for turn in state.on_turn[:1]:
                    choice = rng.choice(menu(state.game.rules, state.round_state.levers, turn))
                    self.move(seat_of(turn), choice, state.group.number)
                # In a rematched room, the last group to have read opens the round for all.
                if state.is_scored and state.still_reading() and not state.is_over:
                    self.next_round(state.group.number)
        raise AssertionError("The lesson never ended")

    def seating(self):
        return [
            {seat: player.pk for seat, player in state.players.items()} for state in self.states()
        ]

    def read_briefings(self):
        for state in self.states():
            for seat, player in state.players.items():
                if not state.seats[seat].is_briefed:
                    _carry_out(moves.FinishBriefing(player.pk, state.round.number))

    def predict(self, role, about, answer, *, next_round=False, group=1):
        question, number = Question(about, next_round), self.group_state(group).round.number
        _carry_out(moves.Predict(self.id_of(role, group), number, question, answer))

    def wait(self, seconds):
        """What the web process does meanwhile, a second at a time."""
        if self.reads_at_once and self.status() != "lobby":
            self.read_briefings()
        for _second in range(seconds):
            self.time.shift(1)
            raw_sql.mark_seen(self.connected)
            deadlines.close_due_deadlines()
            absence.release_groups()

    def status(self):
        self.room.refresh_from_db()
        return self.room.status

"""A class that plays through the services, with time standing still until told to pass."""

import json
from hashlib import md5

from django.db.models import F

from games.accounts.models import Visitor
from games.catalog.models import Lesson
from games.classroom import (
    absence,
    clock,
    joining,
    opening,
    parts,
    presence,
    snapshots,
    turns,
)
from games.classroom.loading import load_tables
from games.classroom.models import Group
from server_sim.play.choices import Action, Choice, Role, seat_of
from server_sim.play.rounds import menu
from server_sim.play.sight import see

KEEP = Choice(action=Action.KEEP)


def _carry_out(act):
    if refusal := turns.carry_out([act])[0]:
        raise refusal


def submit_move(player_id, round_number, choice):
    _carry_out(turns.Moving(player_id, round_number, choice))


def submit_plan(player_id, round_number, plan):
    _carry_out(turns.Planning(player_id, round_number, plan))


def leave_result(player_id, round_number):
    _carry_out(turns.LeavingResult(player_id, round_number))


def enter(player_id):
    """What the player's page shows, once any forecasts have followed."""
    [(snapshot, _part)] = presence.enter([player_id])
    if snapshot.get("turn"):
        [table] = load_tables(Group.of_player(player_id))
        sight = see(table.game.rules, table.state, snapshot["role"])
        options = table.game.previewer.options(sight, table.last_heavy_move)
        snapshot["options"] = [option.json for option in options]
    return json.loads(snapshots.as_text(snapshot))


def switch_on(lever):
    return Choice(action=Action.SWITCH_ON, lever=lever)


class Class:
    def __init__(self, lesson, teacher, time, students=3, *, rounds=3, start=True, **given):
        """`given` are the room's options, and perhaps `slugs` of other lessons or a `sequence`."""
        self.time = time
        owner = Visitor("teacher", teacher.pk)
        rows = [Lesson.objects.get(slug=slug) for slug in given.pop("slugs", ())] or [lesson]
        changes = {key: given.pop(key) for key in ("levers", "practice") if key in given}
        sequence, options = (
            given.pop("sequence", None),
            opening.Options(**{"move_seconds": 30, **given}),
        )
        if sequence:
            self.room = opening.for_sequence(owner, sequence, options)
        else:
            self.room = opening.for_lessons(owner, rows, options, rounds=rounds, **changes)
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

    def table(self, number=1):
        return self.tables()[number - 1]

    def tables(self):
        current = Group.objects.filter(room=self.room, part__number=F("room__part_number"))
        return sorted(load_tables(current), key=lambda table: table.group.number)

    def id_of(self, role, group=1):
        return self.table(group).players[role].pk

    def view(self, role, group=1):
        return enter(self.id_of(role, group))

    def move(self, role, choice, group=1):
        choice = Choice(workers=choice) if isinstance(choice, int) else choice
        submit_move(self.id_of(role, group), self.table(group).round.number, choice)

    def play_round(self, heavy=32, light=16, lever=KEEP, group=1):
        for role, choice in zip(Role, (heavy, light, lever), strict=True):
            if role in self.table(group).on_turn:
                self.move(role, choice, group)

    def next_round(self, group=1):
        table = self.table(group)
        for role in table.still_reading():
            leave_result(table.players[role].pk, table.round.number)

    def play_out(self, chance):
        """Every student plays at random from what their own screen offers, to the lesson's end."""
        for _step in range(1000):
            if self.status() != "playing":
                return
            for table in self.tables():
                for turn in table.on_turn[:1]:
                    choice = chance.choice(menu(table.game.rules, table.state.levers, turn))
                    self.move(seat_of(turn), choice, table.group.number)
                if table.is_scored and not table.is_over:
                    self.next_round(table.group.number)
        raise AssertionError("The lesson never ended")

    def seating(self):
        return [
            {seat: player.pk for seat, player in table.players.items()} for table in self.tables()
        ]

    def wait(self, seconds):
        """What the web process does meanwhile, a second at a time."""
        for _second in range(seconds):
            self.time.shift(1)
            presence.mark_seen(self.connected)
            clock.tick()
            absence.release_groups()

    def status(self):
        self.room.refresh_from_db()
        return self.room.status

import csv
import subprocess
from pathlib import Path
from random import Random

import pytest
from django.apps import apps
from django.contrib.admin.models import LogEntry
from django.db import connection

from games.accounts.models import Visitor
from games.classroom.models import Message, Player
from games.classroom.services import debriefs
from games.classroom.services.play import chat
from games.classroom.services.rooms import parts, privacy
from games.classroom.services.students import joining
from games.history import services
from server_sim.errors import RefusedError
from tests.support.exports import exported

PERSONAL = ("student 1", "s-90210", "meet me at noon")


def everything_stored():
    return str([list(model._base_manager.values_list()) for model in apps.get_models()])


def bytes_on_disk():
    """PostgreSQL's files are its administrator's."""
    if connection.vendor != "sqlite":
        return ""
    file = Path(connection.settings_dict["NAME"])
    # Closing any descriptor of the file would drop this process's locks on it.
    return subprocess.check_output(["cat", *file.parent.glob(f"{file.name}*")]).decode("latin-1")


@pytest.fixture
def played(new_class, work):
    lecture = new_class(has_chat=True, asks_student_id=True)
    Player.objects.update(student_id="s-90210")
    chat.send_message(lecture.id_of("A"), "meet me at noon")
    with pytest.raises(RefusedError, match="room is closed"):
        privacy.anonymise(lecture.room.pk)
    lecture.play_out(Random(0))
    work()
    assert lecture.status() == "ended"
    assert all(each in everything_stored() for each in PERSONAL)
    return lecture


def test_anonymising_leaves_the_moves_and_nothing_personal(played):
    def moves():
        rows = csv.DictReader(exported(played.room, "moves.csv").decode().splitlines())
        return [row | {"nickname": ""} for row in rows]

    before, token = moves(), played.players[0].visitor
    privacy.anonymise(played.room.pk)
    assert not any(each in everything_stored() for each in (*PERSONAL, token))
    assert not any(each in bytes_on_disk() for each in PERSONAL[1:])
    assert moves() == before
    assert debriefs.result_of(played.room.current_part().debrief)
    assert not joining.player_in(played.room, Visitor(token))
    with pytest.raises(RefusedError, match="anonymised"):
        parts.regroup(played.room.pk)


def test_deleting_leaves_nothing(played):
    services.delete(played.room)
    assert not any(each in bytes_on_disk() for each in PERSONAL[1:])
    left = [
        m for app in ("classroom", "experiments") for m in apps.get_app_config(app).get_models()
    ]
    assert {model.__name__ for model in left if model.objects.exists()} <= {"Heartbeat"}


def test_the_admins_log_holds_no_nickname_and_no_message(played, admin_client):
    player, message = played.players[1], Message.objects.get()
    changes = {"nickname": player.nickname, "time_factor": 2, "missed_turns": 0}
    changes |= {"last_seen_0": "2030-01-01", "last_seen_1": "00:00"}
    admin_client.post(f"/admin/classroom/player/{player.pk}/change/", changes)
    admin_client.post(f"/admin/classroom/message/{message.pk}/delete/", {"post": "yes"})
    assert LogEntry.objects.count() == 2
    privacy.anonymise(played.room.pk)
    assert not any(each in everything_stored() for each in (*PERSONAL, player.personal_code))

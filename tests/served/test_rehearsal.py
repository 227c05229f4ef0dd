import json
import re
import subprocess

import pytest

from tests.support.scenarios import essay
from tests.support.server import COMMAND, Server, clean_environment, wait_until
from tests.support.students import Hall

pytestmark = pytest.mark.slow


def rehearse(flags, **variables):
    return subprocess.run(
        [*COMMAND, "rehearse", *flags.split()],
        env=clean_environment(**variables),
        capture_output=True,
        text=True,
    )


def test_with_no_address_it_plays_on_a_scratch_server_and_leaves_nothing(tmp_path):
    ended = rehearse("--players 7 --spread 0,2 --rounds 2 --json", TMPDIR=str(tmp_path))
    found = json.loads(ended.stdout)
    assert (found["moves_sent"], found["moves_stored"], ended.stderr) == (14, 14, "")
    assert 0 < found["p50_ms"] <= found["p95_ms"] <= found["max_ms"]
    assert list(tmp_path.iterdir()) == []


def test_on_ones_own_server_it_takes_a_token_and_deletes_its_room(server):
    teacher = server.teacher()
    token = re.search(r'sc_[^"]+', teacher.submit("/account/", name="rehearsal").text)[0]
    flags = f"--players 3 --spread 0 --rounds 1 --url {server.url}"
    assert "3 of 3" in rehearse(flags, SERVER_SIM_TOKEN=token).stdout
    assert "Rehearsal" not in teacher.get("/rooms/").text
    wrong = rehearse(flags, SERVER_SIM_TOKEN="sc_wrong")
    assert (wrong.returncode, "Send a valid token" in wrong.stderr) == (2, True)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--players 0", "--players: must be at least 1"),
        ("--url http://127.0.0.1:1", "--url needs --token"),
        ("--url http://127.0.0.1:1 --token t", "cannot reach http://127.0.0.1:1"),
    ],
)
def test_bad_input_is_named(flags, message):
    ended = rehearse(flags)
    assert (ended.returncode, message in ended.stderr) == (2, True), ended.stderr


def test_beside_a_class_heavy_requests_go_to_process_pools_and_no_rehearsal_starts(tmp_path):
    def answers(teacher):
        preview = teacher.as_a_page("POST", "/api/v1/previews/scenario", json=essay()).json()
        teacher.headers["Accept-Language"] = "da"
        headers = {"X-CSRFToken": teacher.cookies["server_sim_csrf"]}
        mistake = teacher.post("/api/v1/previews/game", json={"text": "nonsense"}, headers=headers)
        del teacher.headers["Accept-Language"]
        return preview, mistake.status_code, mistake.json()

    # A server of its own, since other tests start pools too.
    with Server(tmp_path) as server:
        alone = answers(server.teacher())
        assert alone[1] == 422
        with Hall(server, 21, thinking=0).playing() as hall:
            assert answers(hall.teacher) == alone
            assert "student 20" in hall.teacher.get(f"{hall.room['page']}participation.csv").text
            wait_until(lambda: len(server.pool_processes()) == 3)
            refused = hall.teacher.submit("/rehearsal/", players=3, spread=1)
            assert "A class is playing now" in refused.text
            hall.teacher.control(hall.room["page"], "end")

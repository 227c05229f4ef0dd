"""Who gets through on every route and socket. A new route fails here until it has a row."""

import asyncio
import copy
import json
from functools import partial
from io import BytesIO
from types import SimpleNamespace

import pytest
from asgiref.testing import ApplicationCommunicator
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction
from django.test import Client
from django.urls import get_resolver, resolve

from frontend.api.app import api as our_api
from frontend.sockets.routing import sockets
from games.accounts import invitations
from games.accounts.models import Visitor
from games.catalog import entries
from games.classroom.services import phone_checks
from games.classroom.services.rooms import privacy
from games.classroom.services.students import programs
from games.courses.services import courses
from games.history import import_queue
from games.logs import services, storage
from games.lti.models import Platform
from games.machines import services as machines
from server_sim.labs import LABS
from server_sim.traces import AdviceRequest
from tests.support.api import api
from tests.support.classroom import Class
from tests.support.courses import QUIZ, Term
from tests.support.logs import TWO_USERS
from tests.support.scenarios import essay

OWNER = {"owner"}
OWN_TEACHERS = OWNER | {"co-teacher"}
ADMINISTRATOR = {"administrator"}
TEACHERS = OWN_TEACHERS | ADMINISTRATOR | {"another teacher"}
STUDENTS = {"student", "another group's student"}
ENROLLED = {"course's student"}
ANYONE = TEACHERS | STUDENTS | ENROLLED | {"stranger"}
NOBODY = set()

PARTS = ("servers", "actors", "policy-sets")
KINDS = (*PARTS, "lessons", "sequences")
OWNING = ("copy/", "share/", "delete/")
COURSE = "/api/v1/courses/{course}"
# A platform posts to these from its own pages. Each needs its signature, or a ticket.
FROM_A_PLATFORM = ["POST /lti/login/", "POST /lti/launch/", "POST /lti/choose/ticket/"]
# It takes a machine's token, and nothing else.
FROM_A_MONITOR = "POST /api/v1/machines/samples"
# These take a program's token, and nothing else.
FROM_A_PROGRAM = [
    "GET /api/v1/seat",
    *(f"POST /api/v1/seat/{to}" for to in ("move", "next", "chat")),
]


def each(template, values):
    return [template.replace("*", value) for value in values]


# What is in braces belongs to the owner, but for the links, which are as good as a key.
ROUTES = [
    (
        ANYONE,
        [
            *each("GET /*", ["", "healthz", "status/", "status.json", "translations.js"]),
            *each("GET /*/", ["sign-in", "lessons", "rooms", "runs", "imports", "catalog"]),
            *each("GET /*/", ["learn", "teach", "run-a-server", "story", "story/tomorrow"]),
            *each("GET /help/*", ["", "glossary"]),
            *each("GET /logs/*", ["", "sample.csv"]),
            *each("POST /logs/*", ["", "sample/"]),
            *each("* /api/v1/logs", ["GET", "POST"]),
            *each("GET /machines/*", ["", "demo/", "demo/advice/", "demo/scenario.json"]),
            *each("GET /machines/{shared_machine}/*", ["", "advice/", "scenario.json"]),
            *each("SOCKET /machines/*/socket", ["demo", "{shared_machine}"]),
            "GET /api/v1/machines",
            *each("GET /labs/*", ["", "clasp/", "acela/pending.csv"]),
            *(
                f"POST /api/v1/labs/{n}/{action}"
                for n, lab in LABS.items()
                for action in lab.actions
            ),
            *each(
                "POST /api/v1/*",
                [
                    "labs/acela/files",
                    "labs/acela/predictions",
                    "previews/acela",
                    "previews/decima",
                    "previews/scoring",
                ],
            ),
            *each("GET /sandbox/*", ["", "scaling/", "file/"]),
            *each("GET /solver/*", ["", "threats/", "policies/", "tournament/"]),
            *each("POST /*/", ["language", "sign-out", "play"]),
            "GET /catalog/servers/new/",
            *each("GET /*/", ["enrol/{course_code}", "me/{personal_code}", "courses/example"]),
            *each("GET /lti/*/", ["keys", "enter/ticket"]),
            *FROM_A_PLATFORM,
            *each("GET /api/v1/*", ["courses", "assignments"]),
            "GET /join/{code}/",
            "GET /setup/{invitation}/",
            "GET /check/{probe}/",
            "GET /shared/{shared_run}/",
            "GET /shared/{shared_run}/all.json",
            "POST /shared/{shared_server}/copy/",
            *each("GET /api/v1/*", ["docs", "openapi.json", "runs", "rooms", *KINDS]),
            *each("POST /api/v1/*", [*PARTS, "simulations", "sweeps", "solutions", "triggers"]),
            *each("POST /api/v1/*", ["advice", "tournaments", "games", "imports"]),
            *each("POST /api/v1/previews/*", ["game", "scenario", "policies", "lesson", "scaling"]),
        ],
    ),
    (STUDENTS, ["GET /play/{room}/", "GET /play/{room}/summary/", "SOCKET /play/{room}/socket"]),
    (STUDENTS, each("* /play/{room}/questions/", ["GET", "POST"])),
    (ENROLLED, each("GET /study/{course}/*", ["", "play/"])),
    (ENROLLED, each("* /homework/{assignment}/", ["GET", "POST"])),
    (ANYONE, ["SOCKET /check/{probe}/socket"]),
    (
        TEACHERS,
        [
            *each("GET /*/", ["account", "account/password", "rehearsal", "check", "rooms/new"]),
            *each("GET /*/", ["lessons/import", "sequences/new", "courses"]),
            *each("POST /api/v1/*", ["rooms", "lessons", "sequences", "courses", "machines"]),
        ],
    ),
    (
        OWN_TEACHERS,
        [
            *each("GET /rooms/{room}/*", ["", "review/", "projector/", "debrief/", "moves.csv"]),
            *each("GET /rooms/{room}/*", ["participation.csv", "all.json"]),
            *each("POST /rooms/{room}/*", ["", "rationality/"]),
            *each("SOCKET /rooms/{room}/*", ["socket", "projector/socket"]),
            *each("GET /api/v1/rooms/{room}*", ["", "/groups", "/exports/moves.csv"]),
            *each("PATCH /api/v1/rooms/{room}*", ["", "/settings", "/players/{player}"]),
            *each("POST /api/v1/rooms/{room}/*", ["controls/pause", "parts", "rationality"]),
            *each("POST /api/v1/rooms/{room}/players/{player}/*", ["hand-over", "merge"]),
            "DELETE /api/v1/rooms/{room}/players/{player}",
            "POST /api/v1/rooms/{room}/programs",
            "DELETE /api/v1/rooms/{room}/programs/{program}",
            *each("* /api/v1/rooms/{room}/questions", ["GET", "POST"]),
            "PUT /api/v1/rooms/{room}/answers/1",
            *each("GET /courses/{course}/*", ["", "gradebook/", "settings/", "copy/", "all.json"]),
            *each("GET /courses/{course}/*", ["classes/{class}/", "assignments/new/"]),
            *each("GET /courses/{course}/students/*", ["", "codes/", "links.csv"]),
            *each("GET /courses/{course}/students/{student}/*", ["", "all.json"]),
            *each("GET /assignments/{assignment}/*", ["", "edit/", "debrief/"]),
            "POST /assignments/{assignment}/delete/",
            *each(f"GET {COURSE}*", ["", "/gradebook", "/students", "/exports/canvas.csv"]),
            *each(f"POST {COURSE}/*", ["copy", "students", "roster"]),
            *each(f"PATCH {COURSE}*", ["", "/students/{student}"]),
            *each(f"POST {COURSE}/students/{{student}}/*", ["reissue", "merge"]),
            f"GET {COURSE}/students/{{student}}/exports/all.json",
            f"PUT {COURSE}/students/{{student}}/adjustments/{{assignment}}",
            f"DELETE {COURSE}/students/{{student}}",
            "POST /api/v1/assignments",
            *each("* /api/v1/assignments/{assignment}", ["GET", "PUT", "PATCH", "DELETE"]),
            *each("GET /api/v1/assignments/{assignment}/*", ["attempts", "questions"]),
        ],
    ),
    (
        OWNER,
        [
            *each("POST /rooms/{room}/*/", ["share", "delete", "anonymise", "co-teachers"]),
            *each("DELETE /api/v1/rooms/{room}*", ["", "/share", "/co-teachers/co-teacher"]),
            *each("PUT /api/v1/rooms/{room}/*", ["share", "co-teachers/administrator"]),
            "POST /api/v1/rooms/{room}/anonymise",
            *each(f"DELETE {COURSE}*", ["", "/co-teachers/co-teacher"]),
            f"PUT {COURSE}/co-teachers/administrator",
            f"POST {COURSE}/anonymise",
            "GET /check/{probe}/progress/",
            "GET /imports/{upload}/",
            *each("GET /runs/{run}/*", ["", "all.json"]),
            *each("POST /runs/{run}/*/", ["cancel", "repeat", "share", "delete"]),
            "GET /runs/compare/?run={run}&run={run}",
            "SOCKET /runs/{run}/socket",
            "POST /runs/{replay}/lesson/",
            *each("* /logs/{log}/", ["GET", "POST"]),
            "POST /logs/{log}/delete/",
            *each("GET /machines/{machine}/*", ["", "advice/", "scenario.json", "settings/"]),
            *each("POST /machines/{machine}/*", ["", "settings/", "settings/delete/"]),
            "SOCKET /machines/{machine}/socket",
            *each("* /api/v1/machines/{machine}", ["GET", "PATCH", "DELETE"]),
            *each("POST /api/v1/machines/{machine}/*", ["token", "advice", "log"]),
            "GET /api/v1/machines/{machine}/history",
            *each("* /api/v1/logs/{log}", ["GET", "DELETE"]),
            *each("POST /api/v1/logs/{log}/*", ["replays", "follow-ups", "lesson"]),
            "PUT /api/v1/logs/{log}/reading",
            *each("GET /api/v1/runs/{run}*", ["", "/parameters", "/result", "/exports/all.json"]),
            *each("POST /api/v1/runs/{run}/*", ["cancel", "repeat"]),
            *each("* /api/v1/runs/{run}", ["PATCH", "DELETE"]),
            *each("* /api/v1/runs/{run}/share", ["PUT", "DELETE"]),
            *each("GET /lessons/{lessons}/*", ["", "edit/", "lesson.json"]),
            *each("GET /sequences/{sequences}/*", ["", "edit/"]),
            *each("POST /lessons/{lessons}/*", OWNING),
            *each("POST /sequences/{sequences}/*", OWNING),
            *each("GET /catalog/*/{*}/", PARTS),
            *each("POST /catalog/servers/{servers}/*", OWNING),
            "GET /api/v1/lessons/{lessons}/verdict",
            *(row for m in ("GET", "PUT", "DELETE") for row in each(m + " /api/v1/*/{*}", KINDS)),
        ],
    ),
    (ADMINISTRATOR, ["GET /teachers/", "POST /teachers/", "GET /admin/classroom/room/"]),
    (ADMINISTRATOR, ["POST /account/phones/", "GET /lti/", "POST /lti/{platform}/"]),
    (NOBODY, ["GET /admin/login/", "GET /api/v1/", FROM_A_MONITOR, *FROM_A_PROGRAM]),
]
ROWS = {row: people for people, rows in ROUTES for row in rows}
CSRF = "c" * 32


@pytest.fixture
def world(lesson, teacher, frozen, sent, work):
    users = {name: User.objects.create_user(name) for name in TEACHERS - ADMINISTRATOR}
    teacher.username = "administrator"
    teacher.save()
    users["administrator"] = teacher
    clients = {name: Client() for name in ANYONE}
    for name, user in users.items():
        clients[name].force_login(user)

    lecture = Class(lesson, users["owner"], frozen, 6)
    lecture.play_round()
    privacy.add_co_teacher(lecture.room, "co-teacher")
    for group, name in enumerate(sorted(STUDENTS), start=1):
        session = clients[name].session
        session["visitor"] = lecture.group_state(group).players["A"].visitor
        session.save()

    term = Term(partial(Class, lesson, users["owner"], frozen), users["owner"], frozen)
    courses.add_teacher(term.course, users["co-teacher"])
    clients["course's student"].post(f"/me/{term.ada.personal_code}/")

    owner, ids, bodies = Visitor("", users["owner"].pk), {}, {}
    for kind, model in entries.KINDS.items():
        entry = entries.copy(entries.visible(model, owner).first(), owner)
        ids[kind], bodies[kind] = entry.uid, {"name": "n", "spec": entry.spec()}
    server = entries.KINDS["servers"].objects.get(uid=ids["servers"])
    server.set_shared(True)
    run = api(clients["owner"], "post", "simulations", essay()).json()["id"]
    log = storage.store(owner, "jobs.csv", BytesIO(TWO_USERS.encode()))
    replay = services.start_replay(owner, log, AdviceRequest(policies="linux"))
    work()
    link = api(clients["owner"], "put", f"runs/{run}/share").json()["share_link"]
    machine, _token = machines.create(owner, "stats")
    machine.set_shared(True)
    ids |= {
        "machine": machine.uid,
        "shared_machine": machine.share_token,
        "room": lecture.room.uid,
        "code": lecture.room.code,
        "player": lecture.id_of("B"),
        "program": programs.add(lecture.room.pk, "Robot")[0].pk,
        "course": term.course.uid,
        "course_code": term.course.code,
        "personal_code": term.bo.personal_code,
        "student": term.ada.pk,
        "assignment": term.assign().uid,
        "class": term.hold_class(start=False).activity.uid,
        "platform": Platform.objects.create(issuer="i", client_id="c").pk,
        "run": run,
        "log": log.uid,
        "upload": import_queue.start(owner, "export.json", BytesIO(b"{}")).uid,
        "replay": replay.uid,
        "shared_run": link.split("/")[-2],
        "shared_server": server.share_token,
        "invitation": invitations.invite("new", is_administrator=False),
        "probe": phone_checks.begin(users["owner"].pk).token,
    }
    bodies |= {
        "parts": {"lesson": "memory"},
        "merge": {"other": term.bo.pk},
        "questions": QUIZ,
        "programs": {"nickname": "Another"},
        "answers": {"is_picked": True},
        "copy": {"title": "t", "first_day": "2030-01-01"},
        "students": {"students": []},
        "adjustments": {},
        "assignments": {"title": "t", "steps": [{"story": True}]},
        "follow-ups": {"question": {"own_rule": {"name": "fcfs"}}, "changed_on": "2026-03-02"},
    }
    return SimpleNamespace(clients=clients, ids=ids, bodies=bodies)


def ask(world, person, row, *, with_token=True):
    """Whatever it changes is undone."""
    method, path = row.format(**world.ids).split()
    client = Client(enforce_csrf_checks=True, headers={"X-CSRFToken": CSRF if with_token else "x"})
    client.cookies = copy.deepcopy(world.clients[person].cookies)
    client.cookies["server_sim_csrf"] = CSRF
    body = next((world.bodies[key] for key in path.split("/")[::-1] if key in world.bodies), {})
    of_new = {"courses": {"title": "t"}, "assignments": {"course": str(world.ids["course"])}}
    of_new |= {"machines": {"name": "n"}, "advice": {"core_hours": 1} if "machines" in path else {}}
    body = body | of_new.get(path.split("/")[-1], {})
    with transaction.atomic():
        if path.endswith(("/imports", "/games", "/logs", "/files", "/roster")) and method == "POST":
            response = client.post(path, {"file": SimpleUploadedFile("file.json", b"{}")})
        else:
            response = client.generic(method, path, json.dumps(body), "application/json")
        transaction.set_rollback(True)
    return response


def got_through(response):
    assert response.status_code not in (405, 500)
    doors = "/sign-in/", "/join/", "/enrol/", "/admin/login/"
    is_sent_away = response.get("Location", "").startswith(doors)
    needs_an_account = response.status_code == 409 and b'"sign_in"' in response.content
    return not (response.status_code in (401, 403, 404) or is_sent_away or needs_an_account)


async def first_message(world, person, row, origin="http://testserver"):
    cookies = "; ".join(f"{c.key}={c.value}" for c in world.clients[person].cookies.values())
    headers = {"host": "testserver", "cookie": cookies, "origin": origin}
    scope = {"type": "websocket", "path": row.format(**world.ids).split()[1], "query_string": b""}
    scope["headers"] = [(name.encode(), value.encode()) for name, value in headers.items()]
    line = ApplicationCommunicator(sockets, scope)
    await line.send_input({"type": "websocket.connect"})
    _accepted, first = await line.receive_output(30), await line.receive_output(30)
    await line.send_input({"type": "websocket.disconnect", "code": 1000})
    await line.wait(30)
    return json.loads(first["text"]) if "text" in first else None


def test_each_route_lets_in_those_that_it_is_for(world):
    pages = {row: people for row, people in ROWS.items() if not row.startswith("SOCKET")}
    found = {row: {who for who in ANYONE if got_through(ask(world, who, row))} for row in pages}
    assert found == pages


def test_each_socket_lets_in_those_that_it_is_for_and_only_from_our_pages(world):
    lines = {row: people for row, people in ROWS.items() if row.startswith("SOCKET")}

    async def who_gets_in(origin):
        return {
            row: {who for who in ANYONE if await first_message(world, who, row, origin)}
            for row in lines
        }

    assert asyncio.run(who_gets_in("http://testserver")) == lines
    for origin in ("http://testserver:81", "https://example.org", "null"):
        assert asyncio.run(who_gets_in(origin)) == dict.fromkeys(lines, NOBODY)


def test_a_student_is_shown_their_own_group_alone(world):
    first, second = (
        asyncio.run(first_message(world, who, "SOCKET /play/{room}/socket"))
        for who in sorted(STUDENTS)
    )
    assert (first["group"], second["group"]) == (1, 2)
    assert not any(seat["name"] in json.dumps(second) for seat in first["seats"].values())


def test_nothing_is_changed_without_the_token_of_our_own_page(world):
    others = ("GET", "SOCKET", *FROM_A_PLATFORM, FROM_A_MONITOR, *FROM_A_PROGRAM)
    changing = [row for row in ROWS if not row.startswith(others)]
    assert {ask(world, "owner", row, with_token=False).status_code for row in changing} == {403}


def test_every_route_has_a_row(world):
    def routes(patterns, start=""):
        for entry in patterns:
            if not hasattr(entry, "url_patterns"):
                yield start + str(entry.pattern)
            elif entry.app_name != "admin":
                yield from routes(entry.url_patterns, start + str(entry.pattern))

    asked = [row.format(**world.ids).partition("?")[0].split() for row in ROWS]
    covered = {(method, resolve(path).route) for method, path in asked if method != "SOCKET"}
    assert set(routes(get_resolver().url_patterns)) <= {route for _method, route in covered}
    documented = our_api.get_openapi_schema()["paths"]
    operations = {
        (method.upper(), path[1:].replace("{", "<").replace("}", ">"))
        for path, methods in documented.items()
        for method in methods
    }
    assert operations <= covered
    lines = [path for method, path in asked if method == "SOCKET"]
    assert all(any(each.resolve(path[1:]) for path in lines) for each in sockets.routes)

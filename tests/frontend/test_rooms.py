import pytest
import segno
from django.core.cache import cache
from django.test import Client

from frontend import throttling
from games.catalog.models import Server
from games.classroom.models import Room
from games.classroom.services.rooms import controls
from tests.support.api import api


def test_links_and_the_qr_code_use_the_address_for_phones(new_class, signed_in, settings):
    room = new_class(start=False).room
    assert "this computer only" in signed_in.get(f"/rooms/{room.uid}/", HTTP_HOST="localhost").text
    settings.PUBLIC_ORIGIN = "http://192.168.1.20:8000"
    page = signed_in.get(f"/rooms/{room.uid}/", HTTP_HOST="localhost")
    link = f"http://192.168.1.20:8000/join/{room.code}/"
    assert f'href="{link}"' in page.text
    assert page.context["qr"] == segno.make_qr(
        f"{link}?key={throttling.join_key(room)}"
    ).svg_data_uri(border=3, light="white", omitsize=True)
    assert "this computer only" not in page.text


@pytest.mark.parametrize(
    ("method", "path"),
    [*(("get", path) for path in ("", "moves.csv", "all.xlsx", "review/")), ("post", "")],
)
def test_a_room_is_private_to_its_teacher(new_class, signed_in, django_user_model, method, path):
    lecture = new_class()
    address = f"/rooms/{lecture.room.uid}/{path}"
    student, colleague = Client(), Client()
    student.post(f"/join/{lecture.room.code}/", {"nickname": "Otter"})
    colleague.force_login(django_user_model.objects.create_user("colleague"))
    for other in (Client(), student, colleague):
        assert getattr(other, method)(address).status_code in (302, 404)
    assert lecture.status() == "playing"
    assert getattr(signed_in, method)(address).status_code in (200, 204)


def test_starting_an_empty_room_is_refused_with_the_reason(new_class, signed_in):
    response = api(signed_in, "post", f"rooms/{new_class(0, start=False).room.uid}/controls/start")
    assert (response.status_code, response.json()["code"]) == (409, "empty")


def test_a_lesson_broken_by_an_edit_elsewhere_says_what_to_mend(lesson, signed_in):
    Server.objects.update(cores=8)
    page = signed_in.post("/rooms/new/", {"lesson": lesson.pk})
    assert "16 cores are reserved, but the server has only 8" in page.text
    assert (
        "16 cores are reserved, but the server has only 8"
        in signed_in.post("/play/", {"role": "A"}).text
    )
    assert not Room.objects.exists()


def test_a_wrong_code_is_kept_for_correcting(client, db):
    page = client.get("/", {"code": "<bcdfg>"})
    assert "No room has that code" in page.text
    assert 'value="&lt;bcdfg&gt;"' in page.text


def test_a_copied_address_leads_to_the_way_in(new_class, client):
    room = new_class().room
    assert client.get(f"/play/{room.uid}/").url == f"/join/{room.code}/"


def test_each_room_and_language_gets_its_own_empty_join_form(new_class):
    for asks_student_id in (True, False):
        room = new_class(asks_student_id=asks_student_id).room
        english, danish = (
            Client().get(f"/join/{room.code}/", HTTP_ACCEPT_LANGUAGE=language).text
            for language in ("en", "da")
        )
        assert ('name="student_id"' in english) == asks_student_id
        for words in ("Only your teacher sees it",) * asks_student_id + ("Your personal code",):
            assert (words in english, words in danish) == (True, False)


def test_what_one_student_typed_is_not_in_the_next_ones_join_form(new_class):
    cache.clear()
    room = new_class().room
    address, first = f"/join/{room.code}/", Client()
    assert "Otter" * 6 in first.post(address, {"nickname": "Otter" * 6}).text
    assert "QQQQ" in first.post(address, {"personal_code": "QQQQ"}).text
    first.post(address, {"nickname": "Otter"})
    room.players.filter(nickname="Otter").update(removed=True)
    assert 'value="Otter"' in first.get(address).text
    page = Client().get(address).text
    assert ("Otter" in page, "QQQQ" in page) == (False, False)


def test_an_old_link_admits_nobody_new(new_class, client):
    room = new_class().room
    client.post(f"/join/{room.code}/", {"nickname": "Otter"})
    controls.end(room.pk)
    assert Client().get(f"/join/{room.code}/").status_code == 410
    assert client.get(f"/join/{room.code}/").url == f"/play/{room.uid}/"


def test_history_lists_what_each_browser_owns_or_played(new_class, signed_in, client):
    room = new_class().room
    client.post(f"/join/{room.code}/", {"nickname": "Otter"})
    solo = client.post("/play/", {"role": "B"}).url
    students, teachers = client.get("/rooms/").text, signed_in.get("/rooms/").text
    assert f"/play/{room.uid}/" in students
    assert solo.replace("play", "rooms") in students
    assert f"/rooms/{room.uid}/" in teachers
    assert "4 students" in teachers
    assert solo.replace("play", "rooms") not in teachers
    assert "No games of your own yet" in Client().get("/rooms/").text


def test_a_title_cannot_break_out_of_the_download_header(new_class, signed_in):
    room = new_class().room
    Room.objects.update(title='Æ"; x=\r\ny/../z')
    header = signed_in.get(f"/rooms/{room.uid}/moves.csv")["Content-Disposition"]
    assert header == "attachment; filename*=utf-8''%C3%A6-x-yz-2030-01-01-moves.csv"

"""The guesser sits in the hall, behind the same address as everyone else."""

import pytest
from django.test import Client

from frontend import throttling
from tests.support.server import PASSWORD

HALL = "192.0.2.7"


def status(path, address=HALL):
    return Client().get(path, REMOTE_ADDR=address).status_code


def guess_codes(address=HALL):
    for _guess in range(throttling.WRONG_CODES.most):
        assert status("/join/AAAAA/", address) == 404


def sign_in(browser, password, address=HALL, name="teacher"):
    return browser.post("/sign-in/", {"username": name, "password": password}, REMOTE_ADDR=address)


@pytest.fixture
def room(new_class):
    return new_class(0, start=False).room


def test_a_guesser_cannot_tell_a_right_code_from_a_wrong_one_for_a_while(room, frozen):
    guess_codes()
    assert [status(f"/join/{code}/") for code in (room.code, "AAAAA")] == [429, 429]
    assert "Too many wrong codes" in Client().get("/", {"code": room.code}, REMOTE_ADDR=HALL).text
    assert status(f"/join/{room.code}/", "192.0.2.8") == 200
    frozen.shift(throttling.WRONG_CODES.seconds)
    assert status(f"/join/{room.code}/") == 200


@pytest.mark.parametrize("way", ["a student came first", "the projector", "the QR code"])
def test_the_hall_still_gets_into_its_own_room_and_no_other(new_class, room, signed_in, way):
    if way == "a student came first":
        status(f"/join/{room.code}/")
    guess_codes()
    if way == "the projector":
        signed_in.get(f"/rooms/{room.uid}/projector/", REMOTE_ADDR=HALL)
    if way == "the QR code":
        assert status(f"/join/{room.code}/?key=wrong") == 429
        status(f"/join/{room.code}/?key={throttling.join_key(room)}")
    other = new_class(0, start=False).room
    assert [status(f"/join/{each.code}/") for each in (room, other)] == [200, 429]


def test_an_ipv6_network_counts_as_one_address(room):
    guess_codes("2001:db8::1")
    assert [status("/join/AAAAA/", a) for a in ("2001:db8::2", "2001:db8:0:1::1")] == [429, 404]


def test_the_teachers_own_browser_signs_in_while_the_hall_guesses(teacher, frozen):
    own = Client()
    sign_in(own, PASSWORD)
    own.post("/sign-out/")
    for _guess in range(throttling.WRONG_PASSWORDS.most):
        sign_in(Client(), "wrong")
    assert "Too many wrong passwords" in sign_in(Client(), PASSWORD).text
    assert sign_in(Client(), PASSWORD, "192.0.2.8").status_code == 302
    assert sign_in(own, PASSWORD).status_code == 302


def test_guesses_from_many_addresses_are_stopped(teacher, frozen):
    for guess in range(throttling.WRONG_PASSWORDS_BY_NAME.most):
        sign_in(Client(), "wrong", f"198.51.100.{guess}")
    assert "Too many wrong passwords" in sign_in(Client(), PASSWORD).text


def test_guesses_at_many_names_are_stopped_even_with_an_account(teacher, frozen, django_user_model):
    django_user_model.objects.create_user("insider", password=PASSWORD)
    sign_in(insider := Client(), PASSWORD, name="insider")
    for guess in range(throttling.WRONG_PASSWORDS_BY_ADDRESS.most):
        sign_in(insider, "wrong", name=f"name{guess}")
    assert "Too many wrong passwords" in sign_in(insider, PASSWORD).text


def test_personal_codes_cannot_be_tried_one_after_another(new_class, client):
    lecture = new_class()
    address, right = f"/join/{lecture.room.code}/", lecture.players[0].personal_code
    for _guess in range(10):
        assert "Nobody in this room" in client.post(address, {"personal_code": "AAAAAA"}).text
    assert "Too many wrong codes" in client.post(address, {"personal_code": right}).text
    assert Client().post(address, {"personal_code": right}).url == f"/play/{lecture.room.uid}/"

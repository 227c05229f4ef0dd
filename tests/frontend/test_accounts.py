import pytest
from django.contrib.auth.models import User

from games.accounts.invitations import invite_first_teacher
from tests.support.server import PASSWORD

pytestmark = pytest.mark.django_db(transaction=True)


def create(client, token, name="teacher", password=PASSWORD):
    fields = {"username": name, "password1": password, "password2": password}
    return client.post(f"/setup/{token}/", fields)


def test_the_link_creates_one_teacher_and_signs_in(client):
    token = invite_first_teacher()
    assert create(client, token).url == "/rooms/new/"
    assert client.get("/admin/").status_code == 200
    assert create(client, token, "second").status_code == 410
    assert (User.objects.count(), invite_first_teacher()) == (1, None)


def test_a_weak_password_does_not_use_the_link_up(client):
    token = invite_first_teacher()
    assert "too common" in create(client, token, password="password").text
    assert create(client, token).status_code == 302


def test_a_restart_replaces_the_link(client):
    old, _new = invite_first_teacher(), invite_first_teacher()
    assert create(client, old).status_code == 410


def test_sign_in_says_where_the_first_account_comes_from(client):
    assert "There is no account yet" in client.get("/sign-in/").text


def test_guessing_is_stopped_without_locking_the_teacher_out(client, teacher, frozen):
    def sign_in(password, address):
        fields = {"username": "teacher", "password": password}
        return client.post("/sign-in/", fields, REMOTE_ADDR=address)

    for _guess in range(10):
        sign_in("wrong", "192.0.2.7")
    assert "Too many wrong passwords" in sign_in(PASSWORD, "192.0.2.7").text
    assert sign_in(PASSWORD, "192.0.2.8").status_code == 302


def test_the_admin_uses_the_same_sign_in(client):
    assert client.get("/admin/", follow=True).request["PATH_INFO"] == "/sign-in/"

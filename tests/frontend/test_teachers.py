import re

import pytest
from django.contrib.auth.models import User
from django.test import Client

from games.accounts import invitations, tokens
from games.accounts.models import ApiToken
from tests.support.server import PASSWORD

OTHER = "green-ladder-4"


def link_on(response):
    return re.search(r'value="http://testserver([^"]+)"', response.text)[1]


def signs_in(name, password):
    return Client().post("/sign-in/", {"username": name, "password": password}).status_code == 302


@pytest.fixture
def colleague(signed_in):
    browser, link = (
        Client(),
        link_on(signed_in.post("/teachers/", {"label": "Physics"}, follow=True)),
    )
    browser.post(link, {"username": "physics", "password1": PASSWORD, "password2": PASSWORD})
    assert browser.get(link).status_code == 410
    return browser


def test_an_invited_teacher_is_no_administrator_unless_asked(signed_in, colleague):
    assert [colleague.get(path).status_code for path in ("/account/", "/teachers/")] == [200, 403]
    link = link_on(
        signed_in.post("/teachers/", {"label": "IT", "is_administrator": "on"}, follow=True)
    )
    Client().post(link, {"username": "it", "password1": PASSWORD, "password2": PASSWORD})
    assert User.objects.get(username="it").is_superuser


def test_a_link_outlasts_a_restart_but_not_its_week_or_its_withdrawal(frozen, signed_in):
    kept, withdrawn = (
        link_on(signed_in.post("/teachers/", {"label": n}, follow=True)) for n in "ab"
    )
    signed_in.post("/teachers/", {"withdraw": invitations.still_open().last().digest})
    invitations.invite_first_teacher()
    assert [Client().get(link).status_code for link in (kept, withdrawn)] == [200, 410]
    frozen.shift(invitations.INVITATION_LASTS)
    assert Client().get(kept).status_code == 410


def test_a_reset_ends_the_old_password_its_sessions_and_its_tokens(signed_in, colleague):
    token = tokens.create(User.objects.get(username="physics").pk, "script")
    link = link_on(signed_in.post("/teachers/", {"reset": "physics"}, follow=True))
    assert signs_in("physics", PASSWORD)
    Client().post(link, {"new_password1": OTHER, "new_password2": OTHER})
    assert (signs_in("physics", PASSWORD), signs_in("physics", OTHER)) == (False, True)
    assert (colleague.get("/account/").status_code, tokens.visitor_with(token)) == (302, None)
    assert not User.objects.get(username="physics").is_superuser


def test_a_suspended_teacher_is_out_until_let_back_in(signed_in, colleague):
    link = link_on(signed_in.post("/teachers/", {"reset": "physics"}, follow=True))
    signed_in.post("/teachers/", {"close": "physics"})
    assert (colleague.get("/account/").status_code, Client().get(link).status_code) == (302, 410)
    signed_in.post("/teachers/", {"reopen": "physics"})
    assert signs_in("physics", PASSWORD)


def test_administrators_cannot_suspend_themselves(signed_in):
    signed_in.post("/teachers/", {"close": "teacher"})
    assert signed_in.get("/teachers/").status_code == 200


def test_changing_a_password_takes_the_old_one(colleague):
    new = {"new_password1": OTHER, "new_password2": OTHER}
    assert colleague.post("/account/password/", new | {"old_password": "wrong"}).status_code == 200
    colleague.post("/account/password/", new | {"old_password": PASSWORD})
    assert (colleague.get("/account/").status_code, signs_in("physics", OTHER)) == (200, True)


def test_a_co_teacher_finds_the_room_until_removed(new_class, signed_in, colleague):
    page = f"/rooms/{new_class().room.uid}/"
    unknown = signed_in.post(f"{page}co-teachers/", {"username": "<b>"}, follow=True)
    assert "No teacher has the username “&lt;b&gt;”" in unknown.text
    signed_in.post(f"{page}co-teachers/", {"username": " Physics "})
    assert page in colleague.get("/rooms/").text
    assert "Only teacher can share, anonymise or delete it" in colleague.get(page).text
    signed_in.post(f"{page}co-teachers/", {"remove": "physics"})
    assert (page in colleague.get("/rooms/").text, colleague.get(page).status_code) == (False, 404)


@pytest.mark.parametrize(
    ("page", "sent", "key"),
    [
        ("/teachers/", {"label": "Maths"}, "link"),
        ("/teachers/", {"reset": "physics"}, "link"),
        ("/account/", {"name": "R"}, "token"),
    ],
)
def test_a_secret_is_shown_once_on_a_page_that_can_be_reloaded(
    signed_in, colleague, page, sent, key
):
    assert signed_in.post(page, sent).url == page
    assert signed_in.get(page).context[key]
    assert key not in signed_in.get(page).context
    assert invitations.still_open().count() + ApiToken.objects.count() == 1


def test_a_save_says_whether_its_teacher_was_signed_out_or_suspended(signed_in, colleague):
    def save(client):
        headers = {"X-CSRFToken": "the test client is let through", "X-Signed-In": "yes"}
        body = {"name": "mine", "spec": {"cores": 8}}
        return client.post("/api/v1/servers", body, "application/json", headers=headers).json()

    signed_in.post("/teachers/", {"close": "physics"})
    signed_in.post("/sign-out/")
    assert "You have been signed out" in save(signed_in)["detail"]
    assert "has been suspended" in save(colleague)["detail"]
    for password, is_told in ((PASSWORD, True), (OTHER, False)):
        page = Client().post("/sign-in/", {"username": "physics", "password": password}).text
        assert ("has been suspended" in page) == is_told

from django.test import Client


def test_the_advice_names_the_port_and_the_computers_other_addresses(signed_in, settings):
    settings.PUBLIC_ORIGIN = "http://192.168.1.20:8000"
    settings.ALLOWED_HOSTS = ["testserver", "127.0.0.1", "192.168.1.20", "10.0.0.5", "0.0.0.0"]
    page = signed_in.get("/check/")
    assert (page.context["others"], page.context["port"]) == (["http://10.0.0.5:8000"], 8000)
    assert "this computer only" not in page.text


def test_a_visit_from_this_computer_is_told_from_a_phones(signed_in):
    link = f"/check/{signed_in.get('/check/').context['token']}/"
    found = [signed_in.get(f"{link}progress/").json()]
    for address in ("127.0.0.1", "192.168.1.77"):
        Client(REMOTE_ADDR=address).get(link)
        found.append(signed_in.get(f"{link}progress/").json())
    assert [(each["has_page"], each["is_own"]) for each in found] == [
        (False, False),
        (True, True),
        (True, False),
    ]
    assert Client().get(f"{link}progress/").status_code == 302
    signed_in.get("/check/")
    assert Client().get(link).status_code == 410

"""The shipped files: Compose, with Caddy or with nginx under a path, and the systemd unit."""

import json
import os
import re
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support import production as set_up
from tests.support import services
from tests.support.browser import DESKTOP, create_room, join, move, plotted
from tests.support.needs import NGINX, needs, require
from tests.support.production import ROOT
from tests.support.server import COMMAND, PASSWORD, clean_environment, wait_until

pytestmark = pytest.mark.slow

TEMPORARY = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")

needs_compose = needs(*set_up.NEEDS)


def certificate_in(folder):
    request = "req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out fullchain.pem -subj /CN=test"
    name = ["-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run(
        ["openssl", *request.split(), *name], cwd=folder, check=True, capture_output=True
    )
    return str(folder / "fullchain.pem")


@contextmanager
def nginx(folder, port, web):
    shipped = (ROOT / "deploy/nginx.conf").read_text().replace("/etc/ssl/example.org", str(folder))
    shipped = shipped.replace("443", f"127.0.0.1:{port}", 1).replace("http://127.0.0.1:8000", web)
    paths = "".join(f"{name}_temp_path {folder}/{name};" for name in TEMPORARY)
    (folder / "nginx.conf").write_text(
        f"daemon off; master_process off; pid {folder}/pid; events {{}}\n"
        f"http {{ access_log off; {paths}\n{shipped} }}"
    )
    with subprocess.Popen([NGINX, "-c", folder / "nginx.conf", "-e", folder / "errors"]) as proxy:
        try:
            wait_until(lambda: services.is_listening(port))
            yield
        finally:
            proxy.terminate()


@contextmanager
def caddy(folder, service, port, web):
    """For a loopback address it makes its own certificate, which nobody is made to trust."""
    mounted = Path(service["volumes"][0]["source"]).read_text()
    options = (
        "admin off",
        "skip_install_trust",
        "auto_https disable_redirects",
        "default_bind 127.0.0.1",
    )
    (folder / "Caddyfile").write_text(
        "\n".join(["{", *options, "}", mounted.replace("web:8000", web)])
    )
    environment = {"HOME": str(folder), **service["environment"]}
    with subprocess.Popen([shutil.which("caddy"), "run"], cwd=folder, env=environment) as proxy:
        try:
            wait_until(lambda: services.is_listening(port) and any(folder.rglob("127.0.0.1.crt")))
            yield
        finally:
            proxy.terminate()


@needs(*set_up.NEEDS, "caddy")
def test_a_student_plays_through_the_profile_with_caddy(tmp_path, new_page):
    port = services.free_port()
    with (
        set_up.Production(tmp_path, public_url=f"https://127.0.0.1:{port}") as site,
        caddy(tmp_path, site.services["caddy"], port, site.webs[0].url),
    ):
        student = new_page(ignore_https_errors=True)
        student.goto(f"{site.url}/learn/")
        student.locator("#play-now button").first.click()
        move(student, "run:4")
        assert "A" in plotted(student, "cores")
        assert {each["secure"] for each in student.context.cookies()} == {True}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    require(*set_up.NEEDS, "nginx")
    folder, port = tmp_path_factory.mktemp("production"), services.free_port()
    with pytest.MonkeyPatch.context() as patch:
        # So that the worker trusts the proxy when it rehearses.
        patch.setenv("SSL_CERT_FILE", certificate_in(folder))
        with (
            set_up.Production(folder, public_url=f"https://127.0.0.1:{port}/commons") as site,
            nginx(folder, port, site.webs[0].url),
        ):
            yield site


def test_a_class_plays_through_a_tls_proxy_under_a_path(site, new_page):
    teacher, student = (
        new_page(DESKTOP, ignore_https_errors=True),
        new_page(ignore_https_errors=True),
    )
    strays = []
    for page in (teacher, student):
        page.on(
            "response", lambda r: (r.status < 400 and site.url in r.url) or strays.append(r.url)
        )
    teacher.goto(site.facts["setup_url"])
    for name, typed in {
        "username": "teacher",
        "password1": PASSWORD,
        "password2": PASSWORD,
    }.items():
        teacher.locator(f"[name={name}]").fill(typed)
    teacher.get_by_role("button", name="Create account").click()
    teacher.wait_for_url("**/commons/rooms/new/")
    code = create_room(teacher, site.url, "Monday", rounds=1)
    expect(teacher.locator(f"a[href='{site.url}/join/{code}/']")).to_be_visible()
    join(student, f"{site.url}/", code, "Otter")
    expect(teacher.locator("#players")).to_contain_text("Otter")
    teacher.get_by_role("button", name="Start the game").click()
    move(student, "run:32")
    assert "A" in plotted(student, "cores")
    student.get_by_role("button", name="See how it ended").click()
    expect(student.locator("#summary li").first).to_be_visible()
    student.get_by_role("button", name="Dansk").click()
    expect(student.locator("html")).to_have_attribute("lang", "da")
    assert {(each["secure"], each["path"]) for each in student.context.cookies()} == {
        (True, "/commons/")
    }

    for path, shows in {
        "sandbox/": ".main-svg",
        "api/v1/docs": ".opblock",
        "admin/": "#content",
    }.items():
        teacher.goto(f"{site.url}/{path}")
        expect(teacher.locator(shows).first).to_be_visible()
    teacher.goto(f"{site.url}/account/")
    teacher.get_by_role("link", name="Rehearse a class").click()
    teacher.get_by_label("Students").fill("6")
    teacher.get_by_label("Seconds in which all move").fill("1")
    teacher.get_by_role("button", name="Rehearse").click()
    expect(teacher.locator("#rehearsal table")).to_contain_text(
        re.compile(r"18\s/\s18"), timeout=60_000
    )
    teacher.goto(f"{site.url}/rooms/")
    expect(teacher.locator(".entries > li")).to_have_count(1)
    teacher.goto(f"{site.url}/status/")
    expect(teacher.locator(".pill")).to_have_text(["Up"] * 4)
    assert strays == []

    logs = [json.loads(line) for each in site.containers() for line in each.log().splitlines()]
    assert {line["level"] for line in logs} == {"INFO"}
    assert {"time", "logger", "message", "status", "ms"} <= logs[0].keys()
    assert "setup/<str:token>/" in {line.get("route") for line in logs}
    assert site.facts["setup_url"].split("/")[-2] not in json.dumps(logs)


def test_a_monitor_reaches_an_open_dashboard_through_the_proxy(site, new_page, tmp_path):
    """It follows the test above, which makes the account."""
    page = new_page(DESKTOP, ignore_https_errors=True)
    page.goto(f"{site.url}/machines/")
    page.get_by_role("main").get_by_role("link", name="Sign in").click()
    page.get_by_label("Username").fill("teacher")
    page.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")
    page.get_by_label("The machine’s name").fill("stats")
    page.keyboard.press("Enter")
    variable, _command, *words = page.locator("#start-it").inner_text().split()
    page.get_by_role("link", name="Open the dashboard").click()
    expect(page.locator("#status")).to_have_text("No samples yet")
    environment = clean_environment(REQUESTS_CA_BUNDLE=os.environ["SSL_CERT_FILE"])
    flags = "--duration", "1", "--state-dir", tmp_path
    subprocess.run(["env", variable, *COMMAND, *words, *flags], env=environment, check=True)
    expect(page.locator("#status")).to_have_text("Live")
    expect(page.locator("#plots .main-svg").first).to_be_visible()


def test_the_deployment_checks_are_clean(site):
    ended = site.prepare.run("server-sim", "manage", "check", "--deploy", "--fail-level", "DEBUG")
    assert (ended.returncode, ended.stderr) == (0, "")


def test_the_services_own_health_checks_pass(site):
    for name, port in {"postgres": site.postgresql.port, "redis": site.redis.port}.items():
        _kind, *test = site.services[name]["healthcheck"]["test"]
        command = [re.sub("^(5432|6379)$", str(port), word) for word in test]
        assert subprocess.run(command, capture_output=True).returncode == 0


@needs_compose
def test_compose_refuses_to_start_with_no_secrets():
    ended = set_up.compose_config()
    assert (ended.returncode > 0, "set it in .env" in ended.stderr) == (True, True)


@pytest.mark.parametrize(
    ("command", "variables", "message"),
    [
        ("web", {}, "DATABASE_URL: is not set"),
        ("prepare", {"DATABASE_URL": "mysql://x"}, "DATABASE_URL: must start with"),
        ("prepare", {"SERVER_SIM_PUBLIC_URL": "example.org"}, "PUBLIC_URL: write it as"),
        ("prepare", {"SERVER_SIM_TRUSTED_PROXIES": "nginx"}, "must list addresses"),
        (
            "worker --queue short",
            {"DATABASE_URL": "sqlite://", "REDIS_URL": "redis://127.0.0.1:1"},
            "prepare first",
        ),
    ],
)
def test_a_wrong_setting_is_named(tmp_path, command, variables, message):
    environment = clean_environment(SERVER_SIM_DATA_DIR=str(tmp_path), **variables)
    ended = subprocess.run(
        [*COMMAND, *command.split()], env=environment, capture_output=True, text=True
    )
    assert (ended.returncode, message in ended.stderr, "Traceback" in ended.stderr) == (
        2,
        True,
        False,
    )


@needs("systemd")
@pytest.mark.parametrize("name", ["deploy/server-sim", "games/monitor/server-sim-monitor"])
def test_systemd_accepts_the_unit(tmp_path, name):
    unit = (ROOT / f"{name}.service").read_text()
    (file := tmp_path / "server-sim.service").write_text(
        unit.replace("/opt/server-sim/bin/server-sim", COMMAND[0])
    )
    ended = subprocess.run(["systemd-analyze", "verify", file], capture_output=True, text=True)
    assert (ended.returncode, "server-sim" in ended.stderr) == (0, False), ended.stderr

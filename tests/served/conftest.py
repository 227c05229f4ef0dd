from contextlib import ExitStack

import pytest

from tests.support.browser import PHONE, chromium
from tests.support.needs import require
from tests.support.server import Server

THIS_COMPUTER = ("http://127.0.0.1:", "https://127.0.0.1:", "http://localhost:", "data:")


def pytest_collection_modifyitems(items):
    for item in items:
        if "served" in item.path.parts[-2:]:
            item.add_marker(pytest.mark.served)


@pytest.fixture(scope="package")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("served")) as server:
        server.teacher().close()
        yield server
    assert server.log() == ""


@pytest.fixture(scope="module")
def browser():
    require("chromium")
    with chromium() as browser:
        yield browser


@pytest.fixture
def new_page(browser):
    """Each page is another person. None may meet an error, or ask another host for anything."""
    problems = []

    def check_request(request):
        if not request.url.startswith(THIS_COMPUTER):
            problems.append(request.url)

    def check_console(message):
        if "Content Security Policy" in message.text:
            problems.append(message.text)

    def new_page(device=PHONE, **options):
        # With no graphics card, playing a round out takes a whole core.
        options.setdefault("reduced_motion", "reduce")
        page = contexts.enter_context(browser.new_context(**device, **options)).new_page()
        page.on("pageerror", lambda error: problems.append(error.stack))
        page.on("request", check_request)
        page.on("console", check_console)
        page.on("dialog", lambda dialog: dialog.accept())
        return page

    with ExitStack() as contexts:
        yield new_page
    assert problems == []

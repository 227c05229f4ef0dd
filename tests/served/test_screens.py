"""The one-screen rule: a decision fits a small phone, in few words."""

from contextlib import closing

import pytest

from tests.support.browser import sign_in
from tests.support.lessons import LESSONS
from tests.support.screens import SMALL_PHONE, decision_screens, roles_in

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("locale", ["en-GB", "da-DK"])
@pytest.mark.parametrize("slug", LESSONS)
def test_every_decision_fits_one_screen(server, new_page, slug, locale):
    page = new_page(SMALL_PHONE, locale=locale)
    with closing(sign_in(page, server)) as teacher:
        for role in roles_in(slug):
            screens = decision_screens(page, server, teacher, slug, role)
            assert len(screens) > 3
            assert [(role, each) for each in screens if not each.fits][:1] == []

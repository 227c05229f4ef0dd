from frontend import staticfiles
from frontend.templatetags.modules import module

PAGE = "commons/play/page.js"


def test_the_bundle_was_made_from_todays_sources():
    assert staticfiles.current_bundle_of(PAGE), "Run `make bundle`, and commit the result."
    assert "modulepreload" not in module.__wrapped__(PAGE)


def test_an_edit_shows_before_the_bundle_is_made_again(monkeypatch):
    read = staticfiles.source_of
    edited = "commons/live/job.js"
    monkeypatch.setattr(staticfiles, "source_of", lambda name: read(name) + " " * (name == edited))
    assert PAGE in module.__wrapped__(PAGE)

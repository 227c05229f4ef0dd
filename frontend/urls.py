from django.contrib import admin
from django.contrib.auth.views import LogoutView
from django.urls import path
from django.utils.translation import gettext_lazy as _
from django.views.generic import RedirectView
from django.views.i18n import JavaScriptCatalog

from frontend.views import accounts, history, play, rooms, runs, site

admin.site.site_header = admin.site.site_title = _("Server Commons")

handler404 = site.not_found

urlpatterns = [
    path("", site.home, name="home"),
    path("healthz", site.health),
    path("translations.js", JavaScriptCatalog.as_view(packages=["frontend"]), name="translations"),
    path("setup/<str:token>/", accounts.setup, name="setup"),
    path("sign-in/", accounts.sign_in, name="sign-in"),
    path("sign-out/", LogoutView.as_view(), name="sign-out"),
    path("join/<str:code>/", play.join, name="join"),
    path("play/", play.play_now, name="play-now"),
    path("play/<uuid:uid>/", play.play, name="play"),
    path("rooms/", history.games, name="history"),
    path("rooms/new/", rooms.new_room, name="new-room"),
    path("rooms/<uuid:uid>/", rooms.console, name="console"),
    path("rooms/<uuid:uid>/moves.csv", rooms.download, name="room-csv"),
    path("rooms/<uuid:uid>/groups/<int:number>/", rooms.review, name="review"),
    path("rooms/<uuid:uid>/remove/<int:player_id>/", rooms.control, {"action": "remove"}),
    path("rooms/<uuid:uid>/<slug:action>/", rooms.control, name="control"),
    path("runs/", history.simulations, name="runs"),
    path("runs/new/", runs.new_run, name="new-run"),
    path("runs/<uuid:uid>/", runs.run_page, name="run"),
    path("runs/<uuid:uid>/cancel/", runs.cancel, name="cancel-run"),
    path("runs/<uuid:uid>/<slug:name>.csv", runs.download, name="run-csv"),
    # One sign-in page, so that its limit on guesses holds for the admin too.
    path("admin/login/", RedirectView.as_view(pattern_name="sign-in", query_string=True)),
    path("admin/", admin.site.urls),
]

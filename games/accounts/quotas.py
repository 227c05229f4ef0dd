"""Quotas on what visitors with no account may store, by browser, by address and in all."""

from django.db.models import Q

from games.accounts.models import Owned, Visitor
from games.accounts.rate_limits import RateLimit
from server_sim.errors import RefusedError
from server_sim.i18n import phrase as _

# Each is for one kind of thing: games, runs, servers, actors or policy sets.
MAX_FOR_A_BROWSER = 500
MAX_FOR_ALL = 50_000
MADE_BY_ADDRESS = RateLimit("made", most=5000, seconds=3600)

ANONYMOUS = Q(owner=None, visitor__gt="")


def check_quota(model: type[Owned], visitor: Visitor) -> None:
    if visitor.user_id or not visitor.token:
        return
    if model._default_manager.filter(visitor=visitor.token).count() >= MAX_FOR_A_BROWSER:
        cause = _("You have %(most)s of these. Delete one first.", most=MAX_FOR_A_BROWSER)
        raise RefusedError("too_many", cause)
    if model._default_manager.filter(visitor__gt="").count() >= MAX_FOR_ALL:
        raise RefusedError("full", _("This server has no more room for visitors with no account."))
    if not MADE_BY_ADDRESS.spend(visitor.address):
        cause = _("Too much has been made from this network. Try again in an hour, or sign in.")
        raise RefusedError("too_fast", cause)

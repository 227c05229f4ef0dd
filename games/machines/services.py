"""Adding, changing and deleting a machine."""

import secrets
import socket
from datetime import date

from django.db import transaction
from django.db.models import Q

from games.accounts.models import Visitor, digest_of
from games.core.batches import delete_in_batches
from games.machines.models import Machine
from games.machines.receiving import tell_viewers
from server_sim.errors import RefusedError
from server_sim.i18n import phrase as _
from server_sim.traces.advice.request import OwnRule

MAX_MACHINES = 100
MAX_CHANGES = 100
BLOCKS_DELETED_AT_ONCE = 20


def create(owner: Visitor, name: str) -> tuple[Machine, str]:
    """Also returns its token, which is not kept."""
    if not owner.user_id:
        raise RefusedError("sign_in", _("Sign in to add a machine."))
    if Machine.objects.filter(owner=owner.user_id).count() >= MAX_MACHINES:
        cause = _("You have %(most)s of these. Delete one first.", most=MAX_MACHINES)
        raise RefusedError("too_many", cause)
    token = _new_token()
    made = Machine.objects.create(owner_id=owner.user_id, name=name, token_digest=digest_of(token))
    return made, token


def replace_token(machine: Machine) -> str:
    token = _new_token()
    Machine.objects.filter(pk=machine.pk).update(token_digest=digest_of(token))
    return token


def token_of_this_machine() -> str:
    """For `serve --monitor`. Each start gets a new one."""
    token = _new_token()
    own = {"token_digest": digest_of(token)}
    named = own | {"name": socket.gethostname()[:80] or "localhost"}
    Machine.objects.update_or_create(owner=None, defaults=own, create_defaults=named)
    return token


def _new_token() -> str:
    return f"scm_{secrets.token_urlsafe(32)}"


def machine_with_token(token: str) -> int | None:
    is_open = Q(owner=None) | Q(owner__is_active=True)
    found = Machine.objects.filter(is_open, token_digest=digest_of(token))
    return found.order_by().values_list("pk", flat=True).first()


@transaction.atomic
def change(
    machine: Machine,
    name: str | None = None,
    is_shared: bool | None = None,
    shows_names: bool | None = None,
) -> None:
    """What is None stays as it is. Open pages follow at once."""
    machine.name = name or machine.name
    machine.shows_names = machine.shows_names if shows_names is None else shows_names
    machine.save(update_fields=["name", "shows_names"])
    if is_shared is not None:
        machine.set_shared(is_shared)
    tell_viewers(machine.pk)


def mark_change(machine: Machine, day: date, rule: OwnRule) -> None:
    if machine.changes.exclude(day=day).count() >= MAX_CHANGES:
        cause = _("You have %(most)s of these. Delete one first.", most=MAX_CHANGES)
        raise RefusedError("too_many", cause)
    machine.changes.update_or_create(day=day, defaults={"rule": rule.name, "value": rule.value})


def delete(machine: Machine) -> None:
    # Its monitor and its link stop working first.
    replace_token(machine)
    machine.set_shared(False)
    delete_in_batches(machine.blocks.all(), BLOCKS_DELETED_AT_ONCE)
    delete_in_batches(machine.episodes.all())
    pk = machine.pk
    machine.delete()
    tell_viewers(pk)

"""Retention: a worker replaces old samples with their means, and at last deletes them."""

from collections import defaultdict
from datetime import timedelta
from typing import NamedTuple

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from games.accounts.models import Visitor
from games.core.batches import delete_in_batches
from games.experiments import runs
from games.experiments.models import Run
from games.experiments.run_kinds.base import ProgressReporter, RunKind, as_progress
from games.machines.models import Block, Machine
from games.machines.services import BLOCKS_DELETED_AT_ONCE
from server_sim.i18n import phrase as _
from server_sim.machines.history import History
from server_sim.schema import FirstVersion, Schema
from server_sim.traces.usage import DAY, HOUR

DAYS_KEPT = 400
TIME_BETWEEN_RUNS = timedelta(minutes=10)


class Tier(NamedTuple):
    """Samples of this `age` become one for each `step`, in blocks of this `length`. In seconds."""

    age: int
    step: int
    length: int


TIERS = (Tier(2 * HOUR, 60, HOUR // 4), Tier(7 * DAY, 300, DAY // 4), Tier(90 * DAY, HOUR, DAY))


def thin(machine: Machine, now: float) -> None:
    too_old = now - DAYS_KEPT * DAY
    delete_in_batches(machine.blocks.filter(end__lt=too_old), BLOCKS_DELETED_AT_ONCE)
    delete_in_batches(machine.episodes.filter(end__lt=too_old))
    delete_in_batches(machine.episodes.filter(is_listed=False, end__lt=now - HOUR))
    for tier in TIERS:
        until = (now - tier.age) // tier.length * tier.length
        finer = machine.blocks.filter(step__lt=tier.step, end__lt=until + DAY, start__lt=until)
        by_window = defaultdict(list)
        for pk, start in finer.values_list("pk", "start"):
            by_window[start // tier.length].append(pk)
        for ids in by_window.values():
            _replace(machine, ids, tier.step)


def _replace(machine: Machine, ids: list[int], step: int) -> None:
    """Samples that came late make a second block for the same time, and readers add both."""
    old = Block.objects.filter(pk__in=ids)
    if not (parts := [History.from_bytes(each) for each in old.values_list("content", flat=True)]):
        return
    history = History.joined(parts).thinned(step)
    span = {"start": history.frames["start"].min(), "end": history.frames["end"].max()}
    with transaction.atomic():
        # If another worker has taken any of them, or the machine is being deleted, it does nothing.
        if old.delete()[0] == len(parts) == len(ids):
            Block.objects.create(machine=machine, step=step, **span, content=history.to_bytes())
        else:
            transaction.set_rollback(True)


class Thinning(Schema):
    version: FirstVersion = 1


def queue_if_due() -> None:
    earlier = Run.objects.filter(kind=KIND.name)
    is_recent = Q(finished_at=None) | Q(finished_at__gt=timezone.now() - TIME_BETWEEN_RUNS)
    if Machine.objects.exists() and not earlier.filter(is_recent).exists():
        earlier.exclude(is_recent).delete()
        runs.submit(Visitor(""), KIND, Thinning())


def _execute(asked: Thinning, reporter: ProgressReporter) -> Thinning:
    machines = list(Machine.objects.only("pk"))
    for done, machine in enumerate(machines):
        as_progress(reporter)(done / len(machines))
        thin(machine, timezone.now().timestamp())
    return asked


KIND = RunKind(
    name="thinning",
    title=_("Thinning old samples"),
    parameters=Thinning,
    result=Thinning,
    describe=lambda _asked: "thinning",
    queue=lambda _asked: "long",
    execute=_execute,
)

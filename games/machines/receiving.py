"""Storing the samples that a monitor sends, each of them once."""

import secrets
from collections.abc import Iterable
from typing import Annotated, Self

from django.db import transaction
from django.utils import timezone
from pydantic import BaseModel, Field, model_validator

from games.accounts.rate_limits import RateLimit
from games.core import disk_space
from games.core.pubsub import Publication, pubsub
from games.machines import models
from games.machines.models import Block, Machine
from server_sim.errors import InputError, RefusedError
from server_sim.i18n import gettext_noop
from server_sim.i18n import phrase as _
from server_sim.machines.episodes import Episode, troubles_in
from server_sim.machines.history import History
from server_sim.machines.sample import MAX_AGE, MAX_IN_A_BATCH, Sample
from server_sim.schema import FirstVersion, at_most

MAX_USES_IN_A_BATCH = 20_000
# Users who come after so many are all given one name.
MAX_USERS, FURTHER_USERS = 5000, gettext_noop("(further users)")
# In seconds, for a request. A sample seems later by as much as its request was delayed.
LONGEST_DELAY = 600
LONGEST_INTERVAL = 3600
BATCHES = RateLimit("samples", most=1200, seconds=60)


class Numbered(BaseModel):
    """`age` is the seconds since the sample ended, so the machine's clock may be wrong."""

    number: Annotated[int, Field(ge=1, le=2**62)]
    age: Annotated[float, Field(ge=0, le=MAX_AGE)]
    sample: Sample


class Batch(BaseModel):
    """A `stream` is one monitor's buffer. Its samples have rising numbers, and come in order."""

    version: FirstVersion = 1
    stream: Annotated[str, Field(pattern=r"^[\w-]{1,40}$")]
    utc_offset: Annotated[int, Field(gt=-86400, lt=86400)] = 0
    # The seconds between samples, as the monitor is set. One that was held up is longer.
    interval: Annotated[float, Field(gt=0, le=LONGEST_INTERVAL)] = LONGEST_INTERVAL
    samples: Annotated[list[Numbered], at_most(MAX_IN_A_BATCH)]

    @model_validator(mode="after")
    def _is_not_too_large(self) -> Self:
        if sum(len(each.sample.uses) for each in self.samples) > MAX_USES_IN_A_BATCH:
            cause = _("must have at most %(limit)s entries", limit=MAX_USES_IN_A_BATCH)
            raise InputError.because(cause, "samples", "uses")
        return self


def topic_of(machine_id: int) -> str:
    return f"machine.{machine_id}"


def tell_viewers(machine_id: int) -> None:
    """It says only that there is news, since what a viewer may see differs."""
    transaction.on_commit(lambda: pubsub.send([Publication(topic_of(machine_id), "")]))


def receive(machine_id: int, batch: Batch) -> int:
    """Returns how many of the samples were new."""
    now = timezone.now().timestamp()
    if not BATCHES.spend(str(machine_id)):
        raise RefusedError("too_fast", _("Too many messages at once. Wait a second."))
    # The monitor keeps them, and a class needs what room is left.
    if not disk_space.has_room_for(0):
        raise RefusedError("disk_full", _("The site’s disk is nearly full."))
    with transaction.atomic():
        machine = Machine.objects.select_for_update(no_key=True).filter(pk=machine_id).first()
        if machine is None or not (new := _take_new(machine, batch, now)):
            return 0
        new = _with_known_users(machine, new)
        numbers = {name: number for number, name in enumerate(machine.users["names"])}
        history = History.of(new, numbers)
        start, end = history.frames["start"].min(), history.frames["end"].max()
        Block.objects.create(machine=machine, start=start, end=end, content=history.to_bytes())
        _record_episodes(machine, new)
        if machine.stream == batch.stream:
            latest = new[-1][1]
            machine.latest_sample, machine.utc_offset = latest.model_dump_json(), batch.utc_offset
            machine.interval = min(batch.interval, latest.seconds)
        machine.save()
        tell_viewers(machine.pk)
    return len(new)


def _take_new(machine: Machine, batch: Batch, now: float) -> list[tuple[float, Sample]]:
    """Each with the time of its end. It moves the machine's mark past them."""
    new, stored = [], None
    for each in batch.samples:
        end = now - each.age
        if batch.stream == machine.stream:
            # A buffer that was restored from a snapshot uses its numbers again.
            is_much_later = end - each.sample.seconds > machine.sampled_until + LONGEST_DELAY
            is_new = each.number > machine.last_number or is_much_later
        else:
            # A second monitor, or one that has lost its buffer, adds only time that is not covered.
            stored = stored or _stored_during(machine, batch, now)
            covered = stored.between(end - each.sample.seconds, end).frames["seconds"].sum()
            is_new = covered <= each.sample.seconds / 2
        if not is_new:
            continue
        new.append((end, each.sample))
        if batch.stream == machine.stream or end > machine.sampled_until:
            machine.stream, machine.last_number = batch.stream, each.number
            machine.sampled_until = end
    return new


def _stored_during(machine: Machine, batch: Batch, now: float) -> History:
    start = now - max(each.age + each.sample.seconds for each in batch.samples)
    end = now - min(each.age for each in batch.samples)
    whole, _step = machine.history(start, end)
    return History(whole.frames, whole.entries[:0])


def _with_known_users(
    machine: Machine, new: list[tuple[float, Sample]]
) -> list[tuple[float, Sample]]:
    names = machine.users["names"]
    unknown = list({name for _end, sample in new for name in sample.names}.difference(names))
    # A shared link shows the numbers, whose order must say nothing of the names.
    secrets.SystemRandom().shuffle(unknown)
    room = max(0, MAX_USERS - len(names))
    names += unknown[:room]
    if not (further := dict.fromkeys(unknown[room:], FURTHER_USERS)):
        return new
    if FURTHER_USERS not in names:
        names.append(FURTHER_USERS)
    return [(end, sample.renamed(further)) for end, sample in new]


def _record_episodes(machine: Machine, new: Iterable[tuple[float, Sample]]) -> None:
    previous = machine.latest if any(sample.oom_kills for _end, sample in new) else None
    latest: dict[str, tuple[models.Episode, Episode]] = {}
    for end, sample in new:
        for trouble in troubles_in(sample, end, previous):
            row, earlier = latest.get(trouble.kind) or _episode_before(machine, trouble)
            both = earlier and earlier.joined(trouble)
            if not both:
                if trouble.kind in latest:
                    _save(*latest[trouble.kind])
                row = models.Episode(machine=machine, kind=trouble.kind)
            assert row is not None
            latest[trouble.kind] = row, both or trouble
        previous = sample
    for row, episode in latest.values():
        _save(row, episode)


def _episode_before(
    machine: Machine, later: Episode
) -> tuple[models.Episode | None, Episode | None]:
    row = machine.episodes.filter(kind=later.kind, start__lte=later.start).order_by("-end").first()
    return row, Episode.model_validate_json(row.content) if row else None


def _save(row: models.Episode, episode: Episode) -> None:
    row.start, row.end, row.is_listed = episode.start, episode.end, episode.is_listed
    row.content = episode.model_dump_json()
    row.save()

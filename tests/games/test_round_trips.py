"""These say most on PostgreSQL, where writes really wait: `pytest --postgresql`."""

from datetime import UTC, datetime

import pytest
from django.db import IntegrityError, transaction

from games.core import round_trips, sql
from games.experiments.models import Worker

pytestmark = pytest.mark.django_db

NOON = datetime(2026, 1, 1, 12, tzinfo=UTC)


def add(name):
    sql.insert(Worker(name=name, queue="short", seen_at=NOON), needs_id=False)


def names():
    return sorted(Worker.objects.values_list("name", flat=True))


def test_every_kind_of_query_sees_the_writes_before_it():
    with round_trips.batched():
        add("100%; '%s")
        assert names() == ["100%; '%s"]
        add("b")
        assert sql.count(Worker) == 2
        sql.delete(Worker, name="b")
        again = sql.insert(Worker(name="b", queue="long", seen_at=NOON))
        again.queue = "class"
        sql.update(again, "queue")
    assert Worker.objects.get(pk=again.pk).queue == "class"


def test_a_savepoint_takes_back_its_own_writes_and_no_others():
    def write_and_fail():
        add("lost")
        raise LookupError

    with round_trips.batched():
        add("before")
        with pytest.raises(LookupError):
            transaction.atomic(write_and_fail)()
        add("after")
    assert names() == ["after", "before"]


def test_a_write_that_fails_fails_its_transaction_and_is_not_sent_again():
    @transaction.atomic
    def add_twice():
        with round_trips.batched():
            add("twin")
            add("twin")

    with pytest.raises(IntegrityError):
        add_twice()
    add("later")
    assert names() == ["later"]


@pytest.mark.parametrize("microsecond", [0, 1, 999_999])
def test_a_time_is_read_as_django_reads_it(microsecond):
    made = Worker.objects.create(name="a", seen_at=NOON.replace(microsecond=microsecond))
    assert sql.get(Worker, made.pk).seen_at == made.seen_at

from django.utils import timezone

from games.celery import app
from games.classroom.services import debriefs
from games.experiments import runs
from games.experiments.models import Worker


def test_a_debrief_is_begun_in_the_last_round_and_made_again_at_the_end(new_class, queued, work):
    lecture = new_class(rounds=3)
    for _round in range(2):
        assert not queued
        lecture.play_round()
        lecture.next_round()
    [early] = set(queued)
    work()
    lecture.move("A", 32)
    assert not queued
    lecture.move("B", 16)
    work()
    final = lecture.room.parts.get().debrief
    assert (final.pk != early, runs.parameters_of(final).rounds) == (True, 3)
    assert debriefs.result_of(final).treatments[0].overall.rounds == 3


def test_a_debrief_goes_to_the_short_queue_only_if_the_class_worker_is_taken(
    new_class, monkeypatch
):
    parts, queues = [new_class().room.parts.get() for _class in range(2)], []
    monkeypatch.setattr(app, "send_task", lambda *_task, queue, **_options: queues.append(queue))
    Worker.objects.create(name="class", queue="class", seen_at=timezone.now())
    for part in parts:
        debriefs.debrief_run(part.pk)
    assert queues == ["class", "class", "short"]

"""Carrying a run out: the worker's side."""

import logging
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager

from django.db import DatabaseError, InterfaceError, OperationalError, connection, transaction
from django.db.models import F, QuerySet
from django.utils import timezone, translation
from django.utils.translation import gettext
from pydantic import BaseModel

from games.accounts.models import digest_of
from games.experiments import runs
from games.experiments.models import Document, Run
from games.experiments.run_kinds import kind_named
from server_sim.errors import InputError

SECONDS_BETWEEN_REPORTS = 0.25
SECONDS_BETWEEN_HEARTBEATS = 3

logger = logging.getLogger(__name__)


class _NoLongerWantedError(Exception):
    """The run was cancelled, deleted or handed to another worker."""


def execute(run_id: int) -> None:
    """Safe to call twice for one run: only one call gets to claim it."""
    with transaction.atomic():
        queued = runs.ready().filter(pk=run_id, status=Run.Status.QUEUED)
        claim = {"attempt": F("attempt") + 1, "heartbeat_at": timezone.now()}
        if not runs.change(queued, status=Run.Status.RUNNING, **claim):
            return
        run = Run.objects.get(pk=run_id)
    runs.update_whole(run)
    with translation.override((run.whole or run).language):
        _try(run)
    runs.update_whole(run)


def _try(run: Run) -> None:
    attempt = _Attempt(run)
    try:
        with attempt.heartbeat():
            attempt.carry_out()
        logger.info("Run %s is done", run.uid, extra={"run": run.uid, "kind": run.kind})
    except _NoLongerWantedError:
        pass
    except (InterfaceError, OperationalError) as error:
        # Its heartbeat has stopped, so it is tried again as if the worker had died.
        logger.warning("Run %s lost the database: %s", run.uid, error)
    except InputError as error:
        # Some limits show only on the way.
        why = "\n".join(problem.render(gettext) for problem in error.problems)
        attempt.fail(gettext("It cannot be done: %(why)s.") % {"why": why})
    except Exception:
        logger.exception("Run %s failed", run.uid)
        attempt.fail(gettext("The run met an error in the program. The server’s log has details."))


class _Attempt:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._next_report = time.monotonic() + SECONDS_BETWEEN_REPORTS

    @property
    def row(self) -> QuerySet[Run]:
        """Empty once this attempt has lost the run."""
        run = self._run
        return Run.objects.filter(pk=run.pk, attempt=run.attempt, status=Run.Status.RUNNING)

    def carry_out(self) -> None:
        run, kind = self._run, kind_named(self._run.kind)
        parameters = runs.parameters_of(run.whole or run)
        if kind.split and run.whole:
            result = kind.split.execute(parameters, run.part, self)
        elif kind.split and (parts := list(run.parts.order_by("part"))):
            result = kind.split.join(parameters, [runs.result_of(part) for part in parts])
        else:
            result = kind.execute(parameters, self)
        done = {"status": Run.Status.DONE, "progress": 1, "finished_at": timezone.now()}
        contents = {Document.Part.RESULT: result.model_dump_json()}
        if kind.display and not run.whole:
            contents[Document.Part.DISPLAY] = kind.display(parameters, result).model_dump_json()
        self._write(contents, digest=digest_of(contents[Document.Part.RESULT]), **done)
        runs.conclude(run, parameters, result)
        run.parts.all().delete()
        run.documents.filter(part=Document.Part.CHECKPOINT).delete()

    def fail(self, error: str) -> None:
        runs.change(self.row, status=Run.Status.FAILED, error=error, finished_at=timezone.now())

    @contextmanager
    def heartbeat(self) -> Iterator[None]:
        """From a thread, since a run may go long without a chance to report."""
        stopped = threading.Event()

        def beat() -> None:
            while not stopped.wait(SECONDS_BETWEEN_HEARTBEATS):
                try:
                    self.row.update(heartbeat_at=timezone.now())
                except DatabaseError:
                    logger.exception("Run %s missed a heartbeat", self._run.uid)
                finally:
                    connection.close()

        thread = threading.Thread(target=beat, daemon=True)
        thread.start()
        try:
            yield
        finally:
            stopped.set()
            thread.join()

    def load(self) -> str:
        return runs.document(self._run, Document.Part.CHECKPOINT)

    def save(self, state: str) -> None:
        # It is getting somewhere, so the workers that it has lost were not its fault.
        self._write({Document.Part.CHECKPOINT: state}, workers_lost=0)

    def __call__(self, look: Callable[[], tuple[float, BaseModel | None]]) -> None:
        if time.monotonic() >= self._next_report:
            progress, display = look()
            shown = {Document.Part.DISPLAY: display.model_dump_json()} if display else {}
            self._write(shown, progress=progress)
            runs.update_whole(self._run)
            self._next_report = time.monotonic() + SECONDS_BETWEEN_REPORTS

    def _write(self, contents: Mapping[Document.Part, str], **fields: object) -> None:
        """Takes finished text: on SQLite, the game waits for as long as this transaction lasts."""
        with transaction.atomic():
            if not runs.change(self.row, **fields):
                raise _NoLongerWantedError
            for part, content in contents.items():
                self._run.documents.update_or_create(part=part, defaults={"content": content})

"""Sampling on one thread and sending on another, so that a site that hangs costs no sample."""

import gc
import json
import sqlite3
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta

import requests

from games.monitor.buffer import Buffer, Waiting
from server_sim.errors import InputError
from server_sim.i18n import phrase as _
from server_sim.machines.sampler import Sampler
from server_sim.machines.users import HIDING_IN_WORDS

TOKEN_VARIABLE = "SERVER_SIM_MACHINE_TOKEN"
INTERVAL = 5
TIMEOUT_SECONDS = 20
# So that a week's samples do not crowd out a class on the same site.
SECONDS_BETWEEN_BATCHES = 0.1


class Sender:
    """`say` is told when sending begins to work, and when it stops working."""

    def __init__(
        self,
        url: str,
        token: str,
        buffer: Buffer,
        say: Callable[[str], None],
        *,
        interval: float = INTERVAL,
        expects_to_work: bool = False,
    ) -> None:
        self._url, self._buffer, self._say = url, buffer, say
        self._session = requests.Session()
        # As `auth`, since a .netrc would replace a plain header.
        self._session.auth = lambda request: _with_token(request, token)
        self._trouble = "" if expects_to_work else None
        self.interval, self.sent = interval, 0

    def send_all(self, stopping: threading.Event | None = None) -> None:
        """Until the buffer is empty, or the site does not take a batch."""
        waiting = self._buffer.oldest()
        while self._send(waiting) and (waiting := self._buffer.oldest()):
            if (stopping or threading.Event()).wait(SECONDS_BETWEEN_BATCHES):
                break

    def _send(self, waiting: list[Waiting]) -> bool:
        offset = datetime.now().astimezone().utcoffset() or timedelta()
        batch = {
            "stream": self._buffer.stream,
            "utc_offset": int(offset.total_seconds()),
            "interval": self.interval,
            "samples": [
                {"number": number, "age": age, "sample": json.loads(content)}
                for number, age, content in waiting
            ],
        }
        trouble = self._post(batch)
        if trouble != self._trouble:
            self._trouble = trouble
            kept = f"Cannot send to {self._url}: {trouble}. The samples are kept, and sent later."
            self._say(kept if trouble else f"Sending samples to {self._url}.")
        if waiting and not trouble:
            self._buffer.forget_up_to(waiting[-1].number)
            self.sent += len(waiting)
        return not trouble

    def _post(self, batch: object) -> str:
        """Returns what went wrong, if anything."""
        try:
            address = f"{self._url}/api/v1/machines/samples"
            answer = self._session.post(
                address, json=batch, timeout=TIMEOUT_SECONDS, allow_redirects=False
            )
        except requests.exceptions.SSLError:
            return "it has no HTTPS, or its certificate is not trusted (see REQUESTS_CA_BUNDLE)"
        except requests.RequestException:
            return "it does not answer"
        if answer.is_redirect:
            return f"it redirects to {answer.headers['Location']}, so check --url"
        try:
            said = dict(answer.json())
        except (ValueError, TypeError):
            said = {}
        if said.get("code") == "unauthorized":
            cause = _(
                "the site does not know this token. Its machine may have been deleted, or been "
                "given a new token"
            )
            raise InputError.because(cause)
        # A proxy's page for signing in is a success too, and must not cost the samples.
        if answer.ok and "new" in said:
            return ""
        why = said.get("detail") or "it is down, or --url is not a Server Commons site"
        return f"it answers {answer.status_code}: {str(why).rstrip('.')[:300]}"


def _with_token(request: requests.PreparedRequest, token: str) -> requests.PreparedRequest:
    request.headers["Authorization"] = f"Bearer {token}"
    return request


def watch(
    buffer: Buffer, sender: Sender, duration: float | None, say: Callable[[str], None]
) -> None:
    """Until the `duration` has passed, or the token is refused."""
    # Each sample would make the collector walk all that has been imported.
    gc.freeze()
    sampler, stopping, is_losing = Sampler(), threading.Event(), False
    if sampler.hiding:
        say(f"Warning: {HIDING_IN_WORDS[sampler.hiding]}")
    with ThreadPoolExecutor(1) as thread:
        # With no samples yet, this tries the address and the token.
        sending = thread.submit(sender.send_all, stopping)
        try:
            for sample in sampler.every(sender.interval, duration):
                try:
                    buffer.add(sample)
                    is_losing = False
                except sqlite3.OperationalError as error:
                    if not is_losing:
                        say(f"Samples are being lost, since they cannot be written: {error}.")
                    is_losing = True
                if sending.done():
                    if not isinstance(sending.exception(), sqlite3.OperationalError):
                        sending.result()
                    sending = thread.submit(sender.send_all, stopping)
        finally:
            stopping.set()
    sender.send_all()

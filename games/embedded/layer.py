import time

from channels.layers import InMemoryChannelLayer

SECONDS_BETWEEN_SWEEPS = 5


class Layer(InMemoryChannelLayer):
    """The stock layer sweeps every channel for each message, so a class costs its size squared."""

    _next_sweep = 0.0

    def _clean_expired(self) -> None:
        if time.monotonic() >= self._next_sweep:
            self._next_sweep = time.monotonic() + SECONDS_BETWEEN_SWEEPS
            super()._clean_expired()  # type: ignore[misc]

"""Counters for rate limits. With Redis the web processes share them."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from hashlib import sha256
from typing import TypeVar

from django.conf import settings
from django.core.cache import BaseCache, caches

_Result = TypeVar("_Result")


def in_cache(use: Callable[[BaseCache], _Result]) -> _Result:
    if "shared" in settings.CACHES:
        # The embedded set-up has no Redis, and is spared the 7 MB of its library.
        from redis import RedisError

        with suppress(RedisError):
            return use(caches["shared"])
    return use(caches["default"])


@dataclass(frozen=True)
class RateLimit:
    name: str
    most: int
    seconds: int

    def is_spent(self, who: str) -> bool:
        return bool(in_cache(lambda cache: cache.get(self._key(who), 0)) >= self.most)

    def spend(self, who: str) -> bool:
        """Returns whether there was any left."""
        key = self._key(who)

        def count(cache: BaseCache) -> int:
            # `incr` raises if the key has been evicted since.
            with suppress(ValueError):
                return 1 if cache.add(key, 1, 2 * self.seconds) else cache.incr(key)
            return 1

        return in_cache(count) <= self.most

    def _key(self, who: str) -> str:
        window = int(time.time() // self.seconds)
        return f"{self.name}:{window}:{sha256(who.encode(errors='replace')).hexdigest()}"


# A whole lecture hall may sit behind one address.
POSTS = RateLimit("posts", most=6000, seconds=60)
# Counted apart, so that a hall of sliders cannot keep a class from joining.
PREVIEWS_BY_ADDRESS = RateLimit("previews", most=60_000, seconds=60)

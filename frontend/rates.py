"""How often things may happen. Each web process counts for itself."""

import time
from dataclasses import dataclass
from hashlib import sha256

from django.core.cache import cache


@dataclass(frozen=True)
class Rate:
    name: str
    most: int
    seconds: int

    def is_spent(self, who: str) -> bool:
        return bool(cache.get(self._key(who), 0) >= self.most)

    def spend(self, who: str) -> None:
        key = self._key(who)
        cache.set(key, cache.get(key, 0) + 1, self.seconds)

    def _key(self, who: str) -> str:
        window = int(time.time() // self.seconds)
        return f"{self.name}:{window}:{sha256(who.encode()).hexdigest()}"


# A whole lecture hall may sit behind one address.
POSTS_BY_ADDRESS = Rate("posts", most=6000, seconds=60)
# Counted apart, so that a hall of sliders cannot keep a class from joining.
PREVIEWS_BY_ADDRESS = Rate("previews", most=60_000, seconds=60)
WRONG_PASSWORDS = Rate("passwords", most=10, seconds=300)

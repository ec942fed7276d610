"""How many requests may be in flight: fewer after a rate limit, and slowly more again."""

import asyncio
import time
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager


class Throttle:
    def __init__(self, most: int) -> None:
        self._most = most
        self._limit = float(most)
        self._busy = 0
        self._waiting: deque[asyncio.Future[None]] = deque()
        self._paused_until = 0.0

    @asynccontextmanager
    async def slot(self) -> AsyncIterator[None]:
        while self._busy >= int(self._limit):
            self._waiting.append(asyncio.get_running_loop().create_future())
            await self._waiting[-1]
        self._busy += 1
        try:
            while (pause := self._paused_until - time.monotonic()) > 0:
                await asyncio.sleep(pause)
            yield
        finally:
            self._busy -= 1
            free = int(self._limit) - self._busy
            while free > 0 and self._waiting:
                if not (waiter := self._waiting.popleft()).done():
                    waiter.set_result(None)
                    free -= 1

    def succeeded(self) -> None:
        self._limit = min(self._most, self._limit + 1 / self._limit)

    def limited(self, seconds: float) -> None:
        """Pause every request. The refusals of one burst halve the limit only once."""
        if time.monotonic() >= self._paused_until:
            self._limit = max(1.0, self._limit / 2)
        self._paused_until = max(self._paused_until, time.monotonic() + seconds)

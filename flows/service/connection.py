"""Find the Prefect server. Without one, Prefect would take many seconds to start its own."""

import asyncio
import logging
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager

import prefect
from prefect.settings import PREFECT_API_URL, get_current_settings, temporary_settings

from burnish.storage.home import Home

PROBE_SECONDS = 3.0

log = logging.getLogger("burnish")


def configured_url() -> str | None:
    return get_current_settings().api.url


@contextmanager
def using(url: str) -> Iterator[None]:
    with temporary_settings({PREFECT_API_URL: url}):
        yield


async def answers() -> bool:
    try:
        async with asyncio.timeout(PROBE_SECONDS), prefect.get_client() as client:
            return bool(await client.api_version())  # Unlike /health, this needs the login.
    except Exception:
        log.debug("Prefect did not answer", exc_info=True)
        return False


@asynccontextmanager
async def connected(home: Home) -> AsyncIterator[bool]:
    """Whether a server answers: the configured one, or else that of `burnish up`."""
    if not (url := configured_url() or home.served_at()):
        yield False
        return
    with using(url):
        if not (answering := await answers()):
            log.warning("Prefect does not answer, or wants a login, so Burnish goes on without it.")
        yield answering

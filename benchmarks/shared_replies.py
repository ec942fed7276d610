"""An endpoint in front of another, which asks it each greedy request only once.

Arms of a benchmark that send the same request then get the same reply. Each still counts its cost.
"""

import asyncio
import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from aiohttp import ClientSession, ClientTimeout, web

from burnish.digest import digest


@asynccontextmanager
async def shared_replies(url: str, file: Path) -> AsyncIterator[str]:
    file.touch()
    kept = dict(map(json.loads, file.read_text().splitlines()))
    locks: dict[str, asyncio.Lock] = {}

    async def complete(request: web.Request) -> web.Response:
        key = digest(body := await request.json())
        async with locks.setdefault(key, asyncio.Lock()):
            if key in kept:
                return web.json_response(text=kept[key])
            headers = {"Authorization": request.headers["Authorization"]}
            async with session.post(f"{url}/chat/completions", json=body, headers=headers) as reply:
                text = await reply.text()
            if reply.ok and body.get("temperature") == 0:
                kept[key] = text
                print(json.dumps([key, text]), file=lines, flush=True)
            return web.json_response(text=text, status=reply.status)

    app = web.Application()
    app.router.add_post("/v1/chat/completions", complete)
    await (runner := web.AppRunner(app, access_log=None)).setup()
    async with ClientSession(timeout=ClientTimeout()) as session:
        with file.open("a") as lines:
            await web.TCPSite(runner, "127.0.0.1", 0).start()
            try:
                yield f"http://127.0.0.1:{runner.addresses[0][1]}/v1"
            finally:
                await runner.cleanup()

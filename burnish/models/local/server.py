"""Serve the embedded model as a chat-completions endpoint, for this process alone."""

import asyncio
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from aiohttp import web
from jinja2 import TemplateError

from burnish.errors import BadInput
from burnish.models.local import tools
from burnish.models.local.convert import prepare
from burnish.models.local.engine import Engine


@asynccontextmanager
async def serve(name: str, folder: Path, place: str) -> AsyncIterator[tuple[str, str]]:
    """The URL and key of a server on a free loopback port. `place` is where the task names it."""
    try:
        engine = Engine(prepare(name, folder))
    except Exception as error:  # The hub, the tokeniser and OpenVINO each have their own kinds.
        raise BadInput(f"{place}: cannot load '{name}': {error}") from error
    key = secrets.token_urlsafe()

    async def complete(request: web.Request) -> web.Response:
        if not secrets.compare_digest(request.headers.get("Authorization", ""), f"Bearer {key}"):
            return _error(401, "wrong API key")
        asked = await request.json()
        try:
            body = tools.as_json_request(asked)
            prompt = engine.encode(body["messages"])
            if len(prompt) >= engine.context:
                return _error(
                    400, f"{len(prompt)} tokens fill the context length, {engine.context}"
                )
            tokens, cut = await asyncio.wrap_future(engine.submit(prompt, body))
        except (ValueError, TemplateError) as error:
            return _error(400, str(error))
        except RuntimeError as error:
            return _error(500, str(error))
        text = engine.tokenizer.decode(tokens, skip_special_tokens=True)
        message = {"content": text} if cut else tools.as_message(text, asked)
        choice = {"message": message, "finish_reason": "length" if cut else "stop"}
        usage = {"prompt_tokens": len(prompt), "completion_tokens": len(tokens)}
        return web.json_response({"choices": [choice], "usage": usage})

    app = web.Application(client_max_size=2**26)
    app.router.add_post("/v1/chat/completions", complete)
    runner = web.AppRunner(app, access_log=None, handler_cancellation=True, shutdown_timeout=1)
    await runner.setup()
    try:
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        yield f"http://127.0.0.1:{runner.addresses[0][1]}/v1", key
    finally:
        await runner.cleanup()
        engine.close()


def _error(status: int, message: str) -> web.Response:
    return web.json_response({"error": {"message": message}}, status=status)

"""The embedded model, on real weights. The first run downloads them."""

import asyncio
import json
from pathlib import Path
from urllib.parse import urlsplit

import pytest

import burnish
from burnish.models.client import message
from burnish.models.endpoint import Endpoint
from burnish.parallel import each
from burnish.tasks.spec import Model
from tests.project import tickets

pytest.importorskip("burnish.models.local.server", reason="needs the `local` extra")
from burnish.models.local.server import serve

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
LOCAL = {"local": MODEL, "name": None, "base_url": None}
CAPITALS = {"France": "Paris", "Japan": "Tokyo", "Italy": "Rome"}


def request(text, **settings):
    return {"messages": [message("user", text)], "temperature": 0, "max_tokens": 24} | settings


def test_the_server_answers_limits_constrains_and_refuses():
    schema = {"type": "string", "enum": ["north", "south"]}
    constraint = {"type": "json_schema", "json_schema": {"schema": schema}}
    bodies = [
        *(request(f"What is the capital of {country}?") for country in CAPITALS),
        request("Tell a long story.", max_tokens=5),
        request("Pick a colour.", response_format=constraint),
        request("word " * 9000),
        *[request("Invent a name for a boat.", temperature=1)] * 4,
    ]

    async def ask():
        async with serve(MODEL, Path(), "the test") as (url, key):
            assert urlsplit(url).hostname == "127.0.0.1"
            ours, stranger = (Endpoint(Model(local=MODEL), url, k, 200) for k in (key, "wrong"))
            replies = [await stranger.post(bodies[0]), *await each(ours.post, bodies, 16)]
            await asyncio.gather(ours.close(), stranger.close())
            return replies

    keyless, *replies = asyncio.run(ask())
    assert keyless.status == 401
    for capital, reply in zip(CAPITALS.values(), replies, strict=False):
        assert capital in reply.text
    cut, constrained, too_long, *sampled = replies[3:]
    assert (cut.truncated, cut.usage[1]) == (True, 5)
    assert json.loads(constrained.text) in schema["enum"]
    assert too_long.trouble == "row"
    assert len({reply.text for reply in sampled}) > 1


def test_a_task_runs_on_it_through_the_same_client(project):
    project.rows(tickets(8))
    result = project.evaluate("all", model=LOCAL)
    assert (result.rows, result.errors, result.calls) == (8, 0, 8)
    assert set(project.column("SELECT model FROM llm_calls WHERE completion_tokens > 0")) == {MODEL}


def test_a_model_of_another_architecture_is_refused_with_the_way_out(project):
    (project.folder / "weights").mkdir()
    project.write("weights/config.json", '{"model_type": "gpt2"}')
    with pytest.raises(burnish.BadInput, match=r"model.local: .*gpt2.*Ollama or vLLM"):
        project.run(model=LOCAL | {"local": "weights"})

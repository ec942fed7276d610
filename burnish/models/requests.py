"""What is asked of a model, and the body in which one endpoint accepts it."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from burnish.tasks.candidate import Decoding
from burnish.tasks.spec import Model

Messages = Sequence[Mapping[str, Any]]


def request_for(
    model: Model, messages: Messages, decoding: Decoding, schema: Mapping[str, Any] | None
) -> dict[str, Any]:
    request: dict[str, Any] = {"messages": messages, **decoding.given()}
    request.setdefault("max_tokens", model.max_tokens or 1024)
    if schema:
        described = {"name": "reply", "strict": True, "schema": schema}
        request["response_format"] = {"type": "json_schema", "json_schema": described}
    return request


def body_for(model: Model, request: Mapping[str, Any], refused: Collection[str]) -> dict[str, Any]:
    body = {"model": model.label} | {k: v for k, v in request.items() if k not in refused}
    if "max_tokens" in refused:
        body["max_completion_tokens"] = request["max_tokens"]
    return body

"""One HTTP request to an OpenAI-compatible endpoint, and what its response means."""

import asyncio
import json
import os
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any
from urllib.parse import parse_qsl, urlsplit

import aiohttp
import openai
from langchain_openai import ChatOpenAI
from pydantic import BaseModel, Field, NonNegativeInt, SecretStr, ValidationError

from burnish.models.outcomes import Completion, Failure
from burnish.tasks.spec import Model

OPTIONAL = ("response_format", "top_p", "frequency_penalty", "presence_penalty", "temperature")
"""Settings that a request can do without. Of two that are refused together, the first goes."""

_ABOUT_ROW = re.compile(
    r"context[ _](length|window|size)|maximum context|prompt is too long|input is too long|"
    r"too many tokens|exceeds the maximum number of tokens|content[ _](filter|policy|management)",
    re.I,
)
_NO_CREDIT = re.compile(r"insufficient_quota|credit balance|billing_hard_limit", re.I)
_NO_ACCESS = re.compile(
    r"model_not_found|(unknown|invalid|no such) model|not a valid model|api[ _]key|"
    r"model\b.{0,100}(not found|does not exist)",
    re.I,
)
_ALIASES = {
    "response_format": "response.format|json.schema|structured.output",
    "top_p": "top.?p\\b",
}


class _Function(BaseModel):
    name: str
    arguments: str | dict[str, Any] | None = None


class _ToolCall(BaseModel):
    id: str | None = None
    function: _Function


class _Message(BaseModel):
    tool_calls: list[_ToolCall] | None = None
    content: str | list[dict[str, Any]] | None = None
    reasoning_content: str | None = None
    reasoning: Any = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Usage(BaseModel):
    prompt_tokens: NonNegativeInt | None = None
    completion_tokens: NonNegativeInt | None = None
    total_tokens: NonNegativeInt | None = None


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    usage: _Usage | None = None


class Endpoint:
    def __init__(self, model: Model, url: str, key: str, timeout: float) -> None:
        parts = urlsplit(url)
        query = dict(parse_qsl(parts.query))
        self.url = url.partition("?")[0].rstrip("/").removesuffix("/chat/completions")
        self._timeout = timeout
        # A short value is no secret, and hiding it would damage ordinary replies.
        values = [key, *(value for name, value in query.items() if "version" not in name)]
        self._secrets = [value for value in values if len(value) >= 8]
        on_loopback = parts.hostname in ("localhost", "127.0.0.1", "::1")
        self._client = ChatOpenAI(
            model=model.label,
            base_url=self.url,
            api_key=SecretStr(key or "none"),  # Left out, it would be taken from OPENAI_API_KEY.
            default_query=query,
            timeout=timeout,
            max_retries=0,
            use_responses_api=False,
            openai_proxy=None,
            http_async_client=openai.DefaultAioHttpClient(
                follow_redirects=False, trust_env=not on_loopback
            ),
        ).root_async_client
        # These come from the environment, and are not for whichever endpoint a task names.
        self._client.organization = self._client.project = None

    @classmethod
    def remote(cls, model: Model) -> "Endpoint":
        key = os.environ[model.api_key_env].strip() if model.api_key_env else ""
        return cls(model, model.base_url or "", key, model.timeout or 120)

    async def close(self) -> None:
        await self._client.close()

    async def post(self, body: Mapping[str, Any]) -> Completion | Failure:
        try:
            async with asyncio.timeout(self._timeout):
                raw = await self._client.post("/chat/completions", body=body, cast_to=bytes)
        except openai.APIStatusError as error:
            response = error.response
            return self._refusal(response.status_code, response.text, body, response.headers)
        except (TimeoutError, openai.APIConnectionError, aiohttp.ClientError) as error:
            causes = _causes(error)  # The transport calls most failures of a connection time-outs.
            if any(isinstance(cause, TimeoutError) for cause in causes):
                return Failure("transient", f"no reply within {self._timeout:g} s")
            unreached = any(isinstance(cause, aiohttp.ClientConnectorError) for cause in causes)
            message = self.hide(f"the connection failed: {causes[-1]}")
            return Failure("unreached" if unreached else "transient", message)
        text = raw.decode(errors="replace")
        try:
            return self._completion(_Completion.model_validate(json.loads(text)))
        except (ValueError, ValidationError, RecursionError):
            return Failure("transient", f"not a chat completion: {self.hide(text)[:300]}", 200)

    def _completion(self, completion: _Completion) -> Completion:
        choice, usage = completion.choices[0], completion.usage or _Usage()
        content = choice.message.content or ""
        if isinstance(content, list):
            content = "".join(str(part.get("text", "")) for part in content)
        reasoning = choice.message.reasoning_content or choice.message.reasoning or ""
        counts = None
        if usage.prompt_tokens and usage.completion_tokens is not None:
            # Some endpoints count reasoning only in the total.
            beyond_prompt = (usage.total_tokens or 0) - usage.prompt_tokens
            counts = usage.prompt_tokens, max(usage.completion_tokens, beyond_prompt)
        truncated = choice.finish_reason == "length"
        calls = tuple(self._tool_call(*call) for call in enumerate(choice.message.tool_calls or ()))
        return Completion(self.hide(content), self.hide(str(reasoning)), truncated, counts, calls)

    def _tool_call(self, position: int, call: _ToolCall) -> dict[str, Any]:
        given = call.function.arguments or "{}"
        arguments = self.hide(given if isinstance(given, str) else json.dumps(given))
        function = {"name": self.hide(call.function.name), "arguments": arguments}
        return {"id": call.id or f"call_{position}", "type": "function", "function": function}

    def _refusal(
        self, status: int, text: str, body: Mapping[str, Any], headers: Mapping[str, str]
    ) -> Failure:
        message = f"HTTP {status}: {' '.join(self.hide(text).split())[:500]}"
        if _NO_CREDIT.search(text):
            return Failure("fatal", message, status)
        if status == 413 or (status != 429 and _ABOUT_ROW.search(text)):
            return Failure("row", message, status)
        if status in (408, 409, 425, 429) or status >= 500:
            wait = _retry_after(headers.get("retry-after", ""))
            return Failure("limited" if status == 429 else "transient", message, status, wait)
        if status not in (400, 422):
            return Failure("fatal", message, status)
        if setting := _setting_named(text, body):
            return Failure("setting", message, status, setting=setting)
        return Failure("fatal" if _NO_ACCESS.search(text) else "refused", message, status)

    def hide(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, "[hidden]")
        return text.encode(errors="replace").decode()


def _setting_named(text: str, body: Mapping[str, Any]) -> str | None:
    unsupported = re.search(r"max_completion_tokens|unsupported|not supported|unknown", text, re.I)
    if "max_tokens" in body and "max_tokens" in text and unsupported:
        return "max_tokens"
    named = (name for name in OPTIONAL if re.search(_ALIASES.get(name, name), text, re.I))
    return next((name for name in named if name in body), None)


def _retry_after(header: str) -> float:
    if re.fullmatch(r"\d+(\.\d+)?", header):
        return float(header)
    with suppress(ValueError):
        return parsedate_to_datetime(header).timestamp() - time.time()
    return 0.0


def _causes(error: BaseException) -> list[BaseException]:
    return [error, *(_causes(error.__cause__) if error.__cause__ else [])]

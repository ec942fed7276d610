"""Tool calls for any embedded model, whatever its chat template knows of them.

Its reply is constrained to JSON that either calls one tool or answers in words.
"""

import json
from itertools import takewhile
from typing import Any

from burnish.digest import digest

Json = dict[str, Any]


def as_json_request(body: Json) -> Json:
    """The same request, with only the roles and the text that every template takes."""
    tools = _offered(body)
    turns: list[Json] = []
    for given in body["messages"]:
        turn = _as_text(given, has_tools=bool(tools))
        of_tool = given["role"] == "tool" or given.get("tool_calls")
        if of_tool and turns and turns[-1]["role"] == turn["role"] == "user":
            turns[-1]["content"] += f"\n{turn['content']}"
        else:
            turns.append(turn)
    if not tools:
        return body | {"messages": turns}
    may_reply = body.get("tool_choice") in (None, "auto")
    lines = ['To use a tool, reply {"tool": NAME, "arguments": {...}}. The tools:']
    lines += (json.dumps(tool, ensure_ascii=False) for tool in tools)
    lines += ['To answer, reply {"reply": TEXT}.'] * may_reply
    own = [turns.pop(0)["content"], ""] if turns[0]["role"] == "system" else []
    shapes = [
        _object(tool={"enum": [tool["name"]]}, arguments=tool.get("parameters") or _object())
        for tool in tools
        if not (may_reply and _is_stuck(body["messages"]))
    ] + [_object(reply={"type": "string"})] * may_reply
    return body | {
        "messages": [{"role": "system", "content": "\n".join(own + lines)}, *turns],
        "response_format": {"json_schema": {"schema": {"anyOf": shapes}}},
    }


def as_message(text: str, body: Json) -> Json:
    if not _offered(body):
        return {"content": text}
    try:
        reply = json.loads(text, strict=False)
    except ValueError:  # A stop word has cut it short.
        return {"content": text}
    if "reply" in reply:
        return {"content": reply["reply"]}
    function = {"name": reply["tool"], "arguments": json.dumps(reply["arguments"])}
    call = {"id": f"call_{digest(body['messages'], text)}", "function": function}
    return {"content": None, "tool_calls": [call]}


def _offered(body: Json) -> list[Json]:
    choice, tools = body.get("tool_choice"), [t["function"] for t in body.get("tools") or ()]
    if isinstance(choice, dict):
        return [tool for tool in tools if tool["name"] == choice["function"]["name"]]
    return [] if choice == "none" else tools


def _is_stuck(turns: list[Json]) -> bool:
    """Whether it has repeated a call since the user last spoke. A small model would never stop."""
    since = takewhile(lambda turn: turn["role"] != "user", reversed(turns))
    calls = [
        json.dumps(call["function"]) for turn in since for call in turn.get("tool_calls") or ()
    ]
    return len(set(calls)) < len(calls)


def _object(**properties: Json) -> Json:
    closed = {"required": list(properties), "additionalProperties": False}
    return {"type": "object", "properties": properties} | closed


def _as_text(turn: Json, *, has_tools: bool) -> Json:
    """A model with no tools would copy earlier calls, so it is only told of them."""
    role, content = turn["role"], turn.get("content") or ""
    if not isinstance(content, str):
        if any("text" not in part for part in content):
            raise ValueError("the embedded model reads only text")
        content = "\n".join(part["text"] for part in content)
    if role == "tool":
        return {"role": "user", "content": f"The tool returned: {content}"}
    if calls := [call["function"] for call in turn.get("tool_calls") or ()]:
        if not has_tools:
            told = ("The tool {name} was given {arguments}.".format(**call) for call in calls)
            return {"role": "user", "content": "\n".join(told)}
        made = (
            {"tool": call["name"], "arguments": json.loads(call["arguments"])} for call in calls
        )
        content = "\n".join(json.dumps(call, ensure_ascii=False) for call in made)
    elif has_tools and role == "assistant":
        content = json.dumps({"reply": content}, ensure_ascii=False)
    return {"role": "system" if role == "developer" else role, "content": content}

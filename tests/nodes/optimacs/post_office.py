"""A scripted model for OPTiMACS. The agent that answers understands only some formats."""

import json
import re
import zlib

from tests.scripted import asked, label_of

TEAM = {
    "agents": {"reader": {"prompt": "Pass it on."}, "router": {"prompt": "Classify.", "input": ""}},
    "edges": [
        {"from": "START", "to": "reader"},
        {"from": "reader", "to": "router"},
        {"from": "router", "to": "END"},
    ],
}
MONEY = ("invoice", "boots")


def part_of(body):
    starts = {
        "Say which type": "classify",
        "Choose the format": "choose",
        "Rewrite the message": "rewrite",
        "Name the type": "name type",
        "Name a notation": "name format",
        "Pass it on": "reader",
    }
    system = body["messages"][0]["content"]
    return next((part for start, part in starts.items() if system.startswith(start)), "answer")


def options(body):
    return body["response_format"]["json_schema"]["schema"]["properties"]["answer"]["enum"]


def office(needs=lambda text: "table"):
    """`needs` gives the format in which a message must reach the agent that answers."""

    def script(body):
        text, system = asked(body), body["messages"][0]["content"]
        kind = "money" if any(word in text for word in MONEY) else "goods"
        match part_of(body):
            case "classify":
                return json.dumps({"answer": kind if kind in options(body) else options(body)[-1]})
            case "choose":
                return json.dumps({"answer": options(body)[zlib.crc32(text.encode()) % 3 - 1]})
            case "rewrite":
                shape = re.search("table|list|JSON|$", system)[0]
                return f"[{shape}] " + re.sub(r"\[\w*\] ", "", text.removeprefix("The message:\n"))
            case "name type":
                return json.dumps({"kind_of_task": kind, "skill_that_it_needs": "some care"})
            case "name format":
                return json.dumps({"notation": "Morse", "how_that_notation_is_laid_out": "dots"})
            case "reader":
                return re.sub(r"\[\w*\] |\n\nWrite your.*", "", text)
        wanted = needs(text)
        return label_of(text) if not wanted or f"[{wanted}]" in text else "I cannot read this."

    return script

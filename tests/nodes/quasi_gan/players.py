"""A scripted cast. G1 is right only under a prompt that says to check."""

import json

from tests.scripted import asked, is_rewrite, label_of

BETTER = "Check the topic word, then name the topic."
CRITIQUE = {
    "weaknesses": ["It names no topic."],
    "how_to_improve_the_solution": "Name the topic.",
    "what_the_decoy_gets_wrong": "It guesses.",
    "how_to_make_the_decoy_subtler": "Sound more sure.",
}


def part_of(body):
    system = body["messages"][0]["content"]
    if is_rewrite(body):
        return "rewrite"
    if any("The solution to review" in turn["content"] for turn in body["messages"]):
        return "d"
    if system.startswith("You trace"):
        return "gradient"
    return "g2" if "\n\nIn it, " in system else "g1"


def cast(body):
    match part_of(body):
        case "g1":
            checks = "Check" in body["messages"][0]["content"]
            return label_of(asked(body)) if checks else "I cannot tell."
        case "g2":
            return "It is surely about the weather."
        case "d":
            return json.dumps(
                CRITIQUE | {"final_answer_is_right": "I cannot tell." not in asked(body)}
            )
        case "gradient":
            return "The prompt lacks a rule to look closely."
    if "Classify" in asked(body):
        return BETTER
    return "Be a sharper critic." if "You review" in asked(body) else "Be a subtler forger."

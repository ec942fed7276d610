"""A result in plain words, for the terminal, the page and Prefect alike."""

from collections.abc import Mapping
from typing import Any

Result = Mapping[str, Any]


def headline(result: Result) -> str:
    if "verdict" in result:
        return str(result["verdict"])
    if "answer" in result:
        return str(result["answer"])
    if result["score"] is None:
        return "The budget covered no row."
    whose = f"Version {result['version']}" if result["version"] else "The task's prompt"
    whose = whose if result["is_version"] else f"Candidate {result['candidate_id']}"
    spread = "95%: {:.1%} to {:.1%}".format(*result["interval"])
    return f"{whose} scores {result['score']:.1%} on {result['rows']:,} rows ({spread})."


def facts(result: Result) -> dict[str, str]:
    lines = _comparison(result) if "verdict" in result else {}
    if now := result.get("episodes"):
        sides = [result["baseline_episodes"], now] if "Gain" in lines else [now]
        for name in now:
            means = " -> ".join(f"{side[name]:#.4g}" for side in sides if name in side)
            lines[name[:1].upper() + name[1:]] = means
    if points := result.get("by_temperature"):
        lines["Temperature"] = ", ".join(f"{degree:g}: {score:.1%}" for degree, score in points)
        lines["Variation"] = (
            f"{100 * result['variation']:.2f} points from temperature 0, in the mean"
        )
    if kept := result.get("entailment"):
        lines["Entailment"] = (
            "message to rewrite {nl2fe:.0%}, rewrite to message {f2nle:.0%}, both {bie:.0%}, "
            "on {rows} rows".format(**kept)
        )
    lines |= {
        "Cut off": result["truncated"]
        and "{truncated} replies earned nothing; see model.max_tokens",
        "Failed": result["errors"] and "{errors} answers; `evaluations.feedback` has the reasons",
        "Spent": "{calls:,} calls, {tokens:,} tokens"
        + ", ${dollars:.4f}" * bool(result["dollars"]),
        "Run": "{run_id}",
    }
    low, high = (100 * end for end in result["interval"] or (0, 0))
    return {name: text.format(**result, low=low, high=high) for name, text in lines.items() if text}


def _comparison(result: Result) -> dict[str, Any]:
    if not result["interval"]:
        return {"Held out": result["rows"] and "{score:.1%} on {rows} rows"}
    return {
        "Held out": "{baseline:.1%} -> {score:.1%}; {fixed} rows fixed, {broken} broken",
        "Gain": "{low:+.1f} to {high:+.1f} points (95% interval)",
        "Test": "p = {p_value:.2g}, and promotion needs p < {alpha:.2g}",
        "In search": result["search_rows"]
        and "{search_baseline:.1%} -> {search_score:.1%} on {search_rows} shared rows",
        "Per answer": "{baseline_tokens:,.0f} -> {answer_tokens:,.0f} tokens",
        "Winner": "{winner}" + "; now version {version}" * result["promoted"],
        "Instruction": "{instruction}",
    }

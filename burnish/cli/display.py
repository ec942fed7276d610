"""Progress on standard error, and results in plain words."""

import logging
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from burnish.cli.tables import print_table, printable
from burnish.flows.results import Estimate, Progress, Result, RunResult, Watch, stored_result

LINE_SECONDS = 30
"""In a log file, progress gets a line for each round, and one this often besides."""


def say(text: str) -> None:
    print(printable(text))


def warn(text: str) -> None:
    print(printable(text), file=sys.stderr)


class Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        warn(record.getMessage())


@contextmanager
def progress() -> Iterator[Watch]:
    if not sys.stderr.isatty():
        yield _Lines()
        return
    from rich import progress as bars
    from rich.console import Console

    text = bars.TextColumn("{task.description}", markup=False)
    columns = bars.SpinnerColumn(), bars.BarColumn(12), text
    with bars.Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        line = bar.add_task("loading", total=1)
        yield lambda now: bar.update(line, description=str(now), completed=min(now.used, 0.999))


class _Lines:
    def __init__(self) -> None:
        self._last: object = None
        self._at = 0.0

    def __call__(self, now: Progress) -> None:
        if (now.stage, now.round) != self._last or time.monotonic() - self._at > LINE_SECONDS:
            warn(str(now) if self._last else f"run {now.run_id}")
            self._last, self._at = (now.stage, now.round), time.monotonic()


def _facts(facts: dict[str, str | None], notes: list[str]) -> None:
    for name, text in facts.items():
        if text:
            say(f"  {name:<13}" + text.replace("\n", "\n" + " " * 15))
    for note in notes:
        say(f"Note: {note}")


def estimate(plan: Estimate) -> None:
    say(f"{plan.task} is ready to run.")
    dollars = "set model.price for dollars" if plan.dollars is None else f"${plan.dollars:.2f}"
    facts: dict[str, str | None] = {
        "Method": ", then ".join(plan.methods),
        "Rows": f"{plan.train_rows:,} to train on, {plan.test_rows:,} held out, "
        f"of which the gate uses {plan.gate_rows:,}",
        "Cost": f"up to {plan.calls:,} calls, roughly {plan.tokens:,} tokens; {dollars}",
        "A row reads": plan.example[:300],
    }
    _facts(facts, plan.notes)


def result(done: Result) -> None:
    facts: dict[str, str | None] = {}
    if isinstance(done, RunResult):
        say(done.verdict)
        facts = _comparison(done)
    elif done.score is not None and done.interval:
        whose = f"Version {done.version}" if done.version else "The task's prompt"
        low, high = done.interval
        say(
            f"{whose} scores {done.score:.1%} on {done.rows:,} rows (95%: {low:.1%} to {high:.1%})."
        )
    if done.truncated:
        facts["Cut off"] = f"{done.truncated} replies earned nothing; see model.max_tokens"
    if done.errors:
        facts["Failed"] = f"{done.errors} answers; `evaluations.feedback` has the reasons"
    dollars = f", ${done.dollars:.4f}" if done.dollars else ""
    facts["Spent"] = f"{done.calls:,} calls, {done.tokens:,} tokens{dollars}"
    _facts(facts | {"Run": done.run_id}, done.notes)


def _comparison(done: RunResult) -> dict[str, str | None]:
    if not done.interval:
        return {"Held out": f"{done.score:.1%} on {done.rows} rows" if done.rows else None}
    low, high = (100 * end for end in done.interval)
    searched = done.search_rows and (
        f"{done.search_baseline:.1%} -> {done.search_score:.1%} on {done.search_rows} shared rows"
    )
    return {
        "Held out": f"{done.baseline:.1%} -> {done.score:.1%}; "
        f"{done.fixed} rows fixed, {done.broken} broken",
        "Gain": f"{low:+.1f} to {high:+.1f} points ({1 - done.alpha:.0%} interval); "
        f"p = {done.p_value:.2g}, and promotion needs p < {done.alpha:g}",
        "In search": searched or None,
        "Per answer": f"{done.baseline_tokens:,.0f} -> {done.answer_tokens:,.0f} tokens",
        "Winner": done.winner + (f"; now version {done.version}" if done.promoted else ""),
        "Instruction": done.instruction,
    }


def summary(run: dict[str, Any]) -> None:
    say(f"{run['task']}: {run['method'] or run['kind']} on {run['model']}, {run['status']}")
    if run["result"]:
        result(stored_result(run["kind"], run["result"]))
    elif run["status"] == "stopped":
        say(f"{run['error'] or 'It was killed.'}\nGo on with: burnish resume {run['run_id']}")
    for records in (run["candidates"], run["spending"]):
        print()
        print_table(records)

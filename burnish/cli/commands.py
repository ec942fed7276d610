"""The commands. Each imports what it needs, so that `--help` is quick."""

import logging
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Exit, Option, Typer

from burnish import api
from burnish.cli import display, tables
from burnish.errors import BadInput, Stopped
from burnish.flows.results import Result, Watch

app = Typer(
    help="Improve an LLM agent on your own data. History is kept in BURNISH_HOME, or ./.burnish.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # They would show local variables, and so perhaps a key.
)

TaskFile = Annotated[Path, Argument(metavar="TASK", help="The task file.")]
RunId = Annotated[str | None, Argument(help="A run's id, or one end of it. Default: the latest.")]
Json = Annotated[bool, Option("--json", help="Print one JSON object.")]
Preset = Annotated[str | None, Option(help="A preset of the method, such as `paper`.")]


def main() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    log = logging.getLogger("burnish")
    log.addHandler(display.Notices())
    log.setLevel(logging.INFO)
    log.propagate = False
    app(prog_name="burnish")


@contextmanager
def _exit_status(as_json: bool = False) -> Iterator[None]:
    try:
        yield
    except BadInput as error:
        display.warn(f"error: {error}")
        if as_json:
            tables.print_json({"status": "bad_input", "error": str(error)})
        raise Exit(2) from None
    except Stopped as error:
        display.warn(
            f"stopped: {error}\nNothing is lost. Go on with: burnish resume {error.run_id}"
        )
        if as_json:
            tables.print_json(_stopped(error))
        raise Exit(1) from None


def _stopped(error: Stopped) -> dict[str, Any]:
    spent = api.sql("SELECT calls, tokens FROM runs WHERE run_id = ?", [error.run_id])
    return {
        **{"run_id": error.run_id, "status": "stopped", "error": str(error), "promoted": False},
        **{"baseline": None, "score": None, "p_value": None, "alpha": 0},
        **(spent[0] if spent else {"calls": 0, "tokens": 0}),
    }


def _perform(work: Callable[[Watch], Result], as_json: bool) -> None:
    with _exit_status(as_json), display.progress() as watch:
        result = work(watch)
    if as_json:
        tables.print_json(asdict(result))
    else:
        display.result(result)


@app.command()
def init(
    data: Annotated[Path, Argument(help="A CSV, TSV, JSON, JSON Lines or Parquet file.")],
    out: Annotated[Path, Option(help="The task file to write.")] = Path("task.yaml"),
    as_json: Json = False,
) -> None:
    """Write a task file that fits a data file."""
    from burnish.tasks.scaffold import write_task

    with _exit_status(as_json):
        write_task(data, out)
    if as_json:
        tables.print_json({"task_file": str(out)})
    else:
        display.say(out.read_text("utf-8"))
        display.say(f"Wrote {out}. Check its guesses, then: burnish run {out}")


@app.command()
def check(task: TaskFile, as_json: Json = False) -> None:
    """Validate a task, its data and its graph, and estimate the cost. No model is called."""
    with _exit_status(as_json):
        estimate = api.check(task)
    if as_json:
        tables.print_json(asdict(estimate))
    else:
        display.estimate(estimate)


@app.command()
def run(
    task: TaskFile,
    method: Annotated[str | None, Option(help="In place of the task's method.")] = None,
    preset: Preset = None,
    seed: Annotated[int | None, Option(help="In place of the task's seed.")] = None,
    as_json: Json = False,
) -> None:
    """Optimise from the current champion, then gate."""
    overrides: dict[str, Any] = {} if seed is None else {"seed": seed}
    if method or preset:
        is_file = method and Path(method).is_file()
        use = str(Path(method).absolute()) if method and is_file else method or "gwo"
        overrides["method"] = {"use": use, "preset": preset}
    _perform(lambda watch: api.run(task, watch=watch, **overrides), as_json)


@app.command()
def resume(run: RunId = None, as_json: Json = False) -> None:
    """Continue a stopped run."""
    _perform(lambda watch: api.resume(run, watch=watch), as_json)


@app.command("eval")
def evaluate(
    task: TaskFile,
    split: Annotated[Literal["test", "all"], Option(help="The rows to score.")] = "test",
    as_json: Json = False,
) -> None:
    """Score the champion, or the task's own prompt before there is one."""
    _perform(lambda watch: api.evaluate(task, split, watch=watch), as_json)


@app.command()
def sql(
    query: str,
    style: Annotated[Literal["table", "json", "csv"], Option("--format")] = "table",
) -> None:
    """Query history: runs, node_runs, llm_calls, candidates, evaluations, metrics, versions."""
    with _exit_status():
        records = api.sql(query)
    {"table": tables.print_table, "json": tables.print_json, "csv": tables.print_csv}[style](
        records
    )


@app.command()
def runs(as_json: Json = False) -> None:
    """List runs, the latest first."""
    with _exit_status(as_json):
        records = api.sql("""
            SELECT run_id, task, coalesce(method, kind) AS method, status,
                   round(baseline, 3) AS baseline, round(score, 3) AS score, promoted,
                   (SELECT count(*) FROM llm_calls c WHERE c.run_id = runs.run_id) AS calls
            FROM runs ORDER BY started_at DESC""")
    if as_json:
        tables.print_json({"runs": records})
    else:
        tables.print_table(records)


@app.command()
def show(run: RunId = None, as_json: Json = False) -> None:
    """Show a run: its verdict, its candidates, and where its calls went."""
    from burnish.storage.home import Home
    from burnish.storage.records import describe_run

    with _exit_status(as_json):
        summary = describe_run(Home(), run)
    if as_json:
        tables.print_json(summary)
    else:
        display.summary(summary)


@app.command()
def graph(
    method: Annotated[str, Argument(help="A built-in method, or a graph file.")],
    preset: Preset = None,
) -> None:
    """Check a graph, and print it as Mermaid."""
    from burnish.graphs.load import Given, load_graph
    from burnish.graphs.mermaid import mermaid

    with _exit_status():
        print(mermaid(load_graph(Given(method, "METHOD"), Path(), Given(preset, "--preset"))))

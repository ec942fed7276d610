"""Compare the methods on reasoning tasks, and print a table for each.

    python benchmarks/reasoning.py DATA multiarith svamp
    python benchmarks/reasoning.py DATA gsm8k --model NAME --base-url URL --api-key-env KEY

Each method searches in a history of its own, and its winner, promoted or not, is then scored on the
same held-out rows. Work is kept under --work, so a stopped benchmark goes on where it was.
"""

import argparse
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from anyio.from_thread import start_blocking_portal
from prepare import TASKS, prepare
from ruamel.yaml import YAML

import burnish
from burnish.nodes.statistics import p_value

MODEL, TEACHER = (f"HuggingFaceTB/SmolLM2-{size}-Instruct" for size in ("360M", "1.7B"))
ABLATIONS = ("g1_d", "with_g2", "with_schedule")
"""The fourth, `with_gradients`, is the `paper` preset."""
TENTHS = [n / 10 for n in range(11)]


def methods(rounds: int, ablations: bool) -> dict[str, Any]:
    gwo = {"use": "gwo", "with": {"gather": {"rounds": rounds}}}
    gan = {"use": "quasi_gan", "with": {"begin": {"rounds": rounds}}}
    return {
        "seed prompt": None,
        "cot": "cot",
        "gwo": gwo,
        "gwo paper": gwo | {"preset": "paper"},
        "quasi_gan": gan,
        "quasi_gan paper": gan | {"preset": "paper"},
        "gwo, quasi_gan": [gwo, gan],
        "self_consistency": "self_consistency",
    } | {f"quasi_gan {name}": gan | {"preset": name} for name in ABLATIONS if ablations}


@dataclass(frozen=True)
class Bench:
    task: Path
    options: argparse.Namespace

    def home(self, name: str) -> Path:
        return self.options.work / "histories" / self.task.stem / name

    def once(self, name: str, which: str, start: Any, **asked: Any) -> Any:
        """Start a job, unless this history has one that fits `which`."""
        if begun := burnish.sql(f"SELECT run_id FROM runs WHERE {which}", home=self.home(name)):
            return burnish.resume(begun[0]["run_id"], home=self.home(name))
        return start(self.task, home=self.home(name), **asked)

    def winner(self, name: str, method: Any) -> str | None:
        if method is None:
            return None
        # The gate gets one row, since every winner is scored on all of them next.
        keys = {"method": method, "budget": {"calls": self.options.calls}, "gate": {"rows": 1}}
        self.once(name, "kind = 'run'", burnish.run, **keys)
        sql = """SELECT outputs->>'$.candidate.candidate_id' AS id FROM node_runs
                 WHERE graph = 'run' AND node NOT IN ('gate', 'eval') ORDER BY started_at DESC"""
        return burnish.sql(sql, home=self.home(name))[0]["id"]

    def score(self, name: str, method: Any, rows: int, temperatures: list[float]) -> Any:
        winner = self.winner(name, method)
        which = f"""kind = 'eval' AND coalesce(options->>'candidate', 'None') = '{winner}'
                    AND json_array_length(options->'temperatures') = {len(temperatures)}"""
        asked = {"candidate": winner, "temperatures": temperatures}
        return self.once(name, which, burnish.evaluate, rows=rows, **asked)

    def measure(self, name: str, method: Any) -> dict[str, Any]:
        result = self.score(name, method, self.options.rows, [])
        sql = "SELECT coalesce(score, 0) AS score FROM evaluations WHERE run_id = ? ORDER BY row_id"
        scores = burnish.sql(sql, [result.run_id], home=self.home(name))
        sql = """SELECT count(*) AS calls, coalesce(sum(prompt_tokens + completion_tokens), 0)
                 AS cost
                 FROM llm_calls WHERE node NOT IN ('gate', 'eval')"""
        (search,) = burnish.sql(sql, home=self.home(name))
        print(f"{self.task.stem}, {name}: {result.score:.1%}", file=sys.stderr, flush=True)
        return vars(result) | search | {"scores": [row["score"] for row in scores]}

    def table(self, ablations: bool) -> None:
        chosen = methods(self.options.rounds, ablations)
        with ThreadPoolExecutor(self.options.jobs) as jobs:
            rows = dict(zip(chosen, jobs.map(self.measure, chosen, chosen.values()), strict=True))
        print(f"\n{self.task.stem}, {rows['cot']['rows']} held-out rows\n")
        print("| method | score | 95% interval | p against the seed | p against cot ", end="")
        print("| cut off | search calls | search tokens | tokens per answer |")
        print("| --- " * 9 + "|")
        for name, row in rows.items():
            cells = [name, f"{row['score']:.1%}", "{:.1%} to {:.1%}".format(*row["interval"])]
            for other in (rows["seed prompt"], rows["cot"]):
                gains = [a - b for a, b in zip(row["scores"], other["scores"], strict=True)]
                cells.append("" if other is row else f"{p_value(gains):.2g}")
            cells += (f"{row[key]:,.0f}" for key in ("truncated", "calls", "cost", "answer_tokens"))
            print(f"| {' | '.join(cells)} |", flush=True)

    def stability(self, names: list[str]) -> None:
        chosen = methods(self.options.rounds, ablations=True)
        for name in names:
            result = self.score(name, chosen[name], self.options.stability, TENTHS)
            scores = ", ".join(f"{score:.0%}" for _, score in result.by_temperature)
            print(f"{self.task.stem}, {name}, {result.rows} rows at 0 to 1: {scores}; ", end="")
            print(f"variation {100 * result.variation:.1f} points", flush=True)


def endpoints(options: argparse.Namespace, stack: ExitStack) -> dict[str, Any]:
    """Embedded models are served once for all jobs, so that their requests share batches."""
    shared = {"max_tokens": options.max_tokens, "timeout": 3600}
    if options.base_url:
        shared |= {"base_url": options.base_url, "api_key_env": options.api_key_env}
        names = {"model": options.model, "teacher": options.teacher or options.model}
        return {role: shared | {"name": name} for role, name in names.items()}
    from burnish.models.local.server import serve

    portal, keys = stack.enter_context(start_blocking_portal()), {}
    for role, name in (("model", options.model), ("teacher", options.teacher or TEACHER)):
        server = portal.wrap_async_context_manager(serve(name, Path(), f"--{role}"))
        url, os.environ[variable := f"{role.upper()}_KEY"] = stack.enter_context(server)
        keys[role] = shared | {"name": name, "base_url": url, "api_key_env": variable}
    keys["teacher"]["max_tokens"] += options.max_tokens // 4  # A critique has several parts.
    return keys


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("tasks", nargs="+", choices=[path.stem for path in TASKS.glob("*.yaml")])
    parser.add_argument("--model", default=MODEL)
    parser.add_argument("--teacher", help=f"default: the model; if embedded, {TEACHER}")
    parser.add_argument("--base-url", help="an endpoint, in place of the embedded models")
    parser.add_argument("--api-key-env")
    parser.add_argument("--max-tokens", type=int, default=256, help="raise it for a large model")
    parser.add_argument("--rows", type=int, default=150, help="held-out rows")
    parser.add_argument("--calls", type=int, default=240, help="each search's budget")
    parser.add_argument("--rounds", type=int, default=6)
    parser.add_argument("--ablations", action="store_true", help="on the first task")
    parser.add_argument("--stability", type=int, metavar="ROWS", help="on the first task")
    parser.add_argument("--jobs", type=int, default=6, help="methods that run at once")
    parser.add_argument("--work", type=Path, default=Path(".burnish/benchmarks/reasoning"))
    options = parser.parse_args()
    prepare(options.data, options.work)
    with ExitStack() as stack:
        # Each job's models are read from its task file, so that a resume finds the new ports.
        keys = endpoints(options, stack)
        benches = []
        for name in options.tasks:
            path = options.work / f"{name}.yaml"
            YAML().dump(dict(YAML().load(path)) | keys, path)
            benches.append(Bench(path, options))
        for bench in benches:
            bench.table(options.ablations and bench is benches[0])
        if options.stability:
            benches[0].stability(["seed prompt", "quasi_gan paper"])


if __name__ == "__main__":
    main()

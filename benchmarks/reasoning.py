"""Compare the methods on reasoning tasks, and print a table for each.

    python benchmarks/reasoning.py DATA multiarith svamp
    python benchmarks/reasoning.py DATA gsm8k --model NAME --base-url URL --api-key-env KEY

Each method searches in a history of its own, and its winner, promoted or not, is then scored on the
same held-out rows. Work is kept under --work, so a stopped benchmark goes on where it was.
"""

import argparse
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from bench import MODEL, TEACHER, Bench, endpoints, paired_p
from prepare import TASKS, prepare
from ruamel.yaml import YAML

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


class Reasoning(Bench):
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
            cells += (paired_p(row, rows[other]) for other in ("seed prompt", "cot"))
            cells += (f"{row[key]:,.0f}" for key in ("truncated", "calls", "cost", "answer_tokens"))
            print(f"| {' | '.join(cells)} |", flush=True)

    def stability(self, names: list[str]) -> None:
        chosen = methods(self.options.rounds, ablations=True)
        for name in names:
            result = self.score(name, chosen[name], self.options.stability, TENTHS)
            scores = ", ".join(f"{score:.0%}" for _, score in result.by_temperature)
            print(f"{self.task.stem}, {name}, {result.rows} rows at 0 to 1: {scores}; ", end="")
            print(f"variation {100 * result.variation:.1f} points", flush=True)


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
        keys["teacher"]["max_tokens"] += options.max_tokens // 4  # A critique has several parts.
        benches = []
        for name in options.tasks:
            path = options.work / f"{name}.yaml"
            YAML().dump(dict(YAML().load(path)) | keys, path)
            benches.append(Reasoning(path, options))
        for bench in benches:
            bench.table(options.ablations and bench is benches[0])
        if options.stability:
            benches[0].stability(["seed prompt", "quasi_gan paper"])


if __name__ == "__main__":
    main()

"""Compare OPTiMACS with its baselines and ablations, and print a table for each task.

    python benchmarks/formats.py DATA multiarith:maths svamp

After a colon stands the team; with none, the task has a single agent. Work is kept under --work, so
a stopped benchmark goes on where it was.
"""

import argparse
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from anyio.from_thread import start_blocking_portal
from bench import MODEL, TEACHER, Bench, endpoints, paired_p
from prepare import prepare
from ruamel.yaml import YAML
from shared_replies import shared_replies

import burnish
from burnish.tasks.candidate import Candidate

ARMS: dict[str, Any] = {
    "plain language": None,
    "the best fixed format": "fixed_format",
    "the LLM alone": "autoform",
    "frozen sets": {"use": "optimacs", "preset": "frozen"},
    "no learning": {"use": "optimacs", "preset": "no_learning"},
    "the learnt policy": "optimacs",
}


class Formats(Bench):
    def table(self) -> None:
        arms = ARMS | (
            {"paper": {"use": "optimacs", "preset": "paper"}} if self.options.paper else {}
        )
        with ThreadPoolExecutor(len(arms)) as jobs:
            rows = dict(zip(arms, jobs.map(self.measure, arms, arms.values()), strict=True))
        print(f"\n{self.task.stem}, {rows['plain language']['rows']} held-out rows\n")
        print("| arm | score | 95% interval | p against plain | tokens per answer ", end="")
        print("| cut off | search calls | sends |\n" + "| --- " * 8 + "|")
        for name, row in rows.items():
            cells = [name, f"{row['score']:.1%}", "{:.1%} to {:.1%}".format(*row["interval"])]
            cells.append(paired_p(row, rows["plain language"]))
            cells += (f"{row[key]:,.0f}" for key in ("answer_tokens", "truncated", "calls"))
            print(f"| {' | '.join(cells)} | {self.sends(name, row['candidate_id'])} |", flush=True)

    def entailment(self) -> None:
        arm = "the best fixed format"
        asked = {"candidate": self.winner(arm, ARMS[arm]), "rows": self.options.entailment}
        which = "(options->>'entailment') = 'true'"
        print(self.once(arm, which, burnish.evaluate, entailment=True, **asked).entailment)

    def sends(self, arm: str, candidate: str) -> str:
        sql = "SELECT body FROM candidates WHERE candidate_id = ?"
        body = burnish.sql(sql, [candidate], home=self.home(arm))[0]["body"]
        policy = Candidate.from_body(body).policy
        return policy.describe() if policy else "plain"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("tasks", nargs="+", metavar="TASK[:TEAM]")
    parser.add_argument("--model", default=MODEL)
    parser.add_argument("--teacher", help=f"by default {TEACHER}, or the model at an endpoint")
    parser.add_argument("--base-url", help="an endpoint, in place of the embedded model")
    parser.add_argument("--api-key-env")
    parser.add_argument("--max-tokens", type=int, default=192, help="raise it for a large model")
    parser.add_argument("--rows", type=int, default=100, help="held-out rows")
    parser.add_argument("--calls", type=int, default=600, help="each search's budget")
    parser.add_argument("--entailment", type=int, metavar="ROWS", help="of the best fixed format")
    parser.add_argument("--paper", action="store_true", help="add the `paper` preset")
    parser.add_argument("--work", type=Path, default=Path(".burnish/benchmarks/formats"))
    options = parser.parse_args()
    prepare(options.data, options.work)
    with ExitStack() as stack:
        keys, portal = endpoints(options, stack), stack.enter_context(start_blocking_portal())
        sharing = shared_replies(keys["model"]["base_url"], options.work / "replies.jsonl")
        keys["model"]["base_url"] = stack.enter_context(portal.wrap_async_context_manager(sharing))
        for task in options.tasks:
            name, _, team = task.partition(":")
            spec = dict(YAML().load(options.work / f"{name}.yaml")) | keys
            path = options.work / f"{name}-{team or 'alone'}.yaml"
            YAML().dump(spec | ({"program": team} if team else {}), path)
            (bench := Formats(path, options)).table()
            if options.entailment:
                bench.entailment()


if __name__ == "__main__":
    main()

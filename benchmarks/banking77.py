"""Default Agent-GWO on eight Banking77 intents, beside the eight nearest demonstrations.

    python benchmarks/banking77.py DATA/banking77            # the eight fixed intents
    python benchmarks/banking77.py DATA/banking77 --draw 1   # eight others, drawn with this seed

The reference is the recipe of DSPy's KNNFewShot on word TF-IDF, written out here so that it shares
only the model and the metric with Burnish. It is run in both orders, and the better one counts.
Work is kept under --work, so a stopped benchmark goes on where it was.
"""

import argparse
import asyncio
import csv
import json
import random
import sys
import time
from pathlib import Path
from statistics import fmean

from sklearn.feature_extraction.text import TfidfVectorizer

import burnish
from burnish.models.client import message
from burnish.models.endpoint import Endpoint
from burnish.models.local.server import serve
from burnish.models.outcomes import Completion
from burnish.parallel import each
from burnish.tasks.rows import Row
from burnish.tasks.task import Task, load_task

MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"
FIXED = [
    *("card_arrival", "exchange_rate", "pin_blocked", "request_refund", "top_up_failed"),
    *("verify_my_identity", "cash_withdrawal_charge", "transfer_timing"),
]
MARGIN = 0.02


def write_task(data: Path, work: Path, draw: int | None) -> Path:
    files = {}
    for name in ("train.csv", "test.csv"):
        with (data / name).open(encoding="utf-8", newline="") as file:
            files[name] = list(csv.reader(file))[1:]
    others = sorted({intent for _, intent in files["train.csv"]} - set(FIXED))
    intents = FIXED if draw is None else random.Random(draw).sample(others, 8)
    work.mkdir(parents=True, exist_ok=True)
    for name, rows in files.items():
        with (work / name).open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([("text", "intent"), *(r for r in rows if r[1] in intents)])
    task = {
        "name": "banking77",
        "data": {"train": "train.csv", "test": "test.csv", "input": "{text}", "answer": "intent"},
        "metric": "label",
        "prompt": f"Classify the customer's message as one of: {', '.join(intents)}.",
        "model": {"local": MODEL},
        "budget": {"calls": 1500},
    }
    (work / "task.yaml").write_text(json.dumps(task, indent=2))
    return work / "task.yaml"


async def nearest_eight(task: Task, *, nearest_last: bool) -> dict[str, float]:
    train = task.split.train
    vectoriser = TfidfVectorizer()
    matrix = vectoriser.fit_transform(row.input for row in train)

    async with serve(MODEL, task.folder, "the benchmark") as (url, key):
        endpoint = Endpoint(task.spec.model, url, key, 3600)

        async def score(row: Row) -> tuple[float, int]:
            similarity = (matrix @ vectoriser.transform([row.input]).T).toarray()[:, 0]
            nearest = [train[n] for n in (-similarity).argsort(kind="stable")[:8]]
            turns = [message("system", task.spec.prompt)]
            for demo in reversed(nearest) if nearest_last else nearest:
                turns += [message("user", demo.input), message("assistant", demo.answers[0])]
            turns.append(message("user", row.input))
            reply = await endpoint.post({"messages": turns, "temperature": 0, "max_tokens": 32})
            assert isinstance(reply, Completion) and reply.usage, reply
            return (await task.metric.mark(reply.text, row)).score or 0, sum(reply.usage)

        scores, tokens = zip(*await each(score, task.split.test, 16), strict=True)
        await endpoint.close()
    return {"score": fmean(scores), "rows": len(scores), "answer_tokens": fmean(tokens)}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="the folder with train.csv and test.csv")
    parser.add_argument("--draw", type=int, help="a seed that draws eight other intents")
    parser.add_argument("--work", type=Path, default=Path(".burnish/benchmarks"))
    options = parser.parse_args()
    work = options.work / f"banking77-{'fixed' if options.draw is None else options.draw}"
    path, home = write_task(options.data, work, options.draw), work / "history"

    started, begun = time.monotonic(), burnish.sql("FROM runs", home=home)
    ours = burnish.resume(home=home) if begun else burnish.run(path, home=home)
    print(json.dumps(vars(ours) | {"seconds": round(time.monotonic() - started)}), flush=True)

    references = []
    for order in ("last", "first"):
        kept = work / f"nearest-{order}.json"
        if not kept.exists():
            measured = asyncio.run(nearest_eight(load_task(path), nearest_last=order == "last"))
            kept.write_text(json.dumps({"reference": f"8 nearest, nearest {order}"} | measured))
        references.append(json.loads(kept.read_text()))
        print(kept.read_text(), flush=True)

    best = max(references, key=lambda reference: reference["score"])
    met = ours.promoted and ours.rows == best["rows"] and ours.score >= best["score"] - MARGIN
    print(f"Burnish {ours.score:.1%}, reference {best['score']:.1%}: {'met' if met else 'missed'}")
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())

"""PPO on all 77 intents of Banking77, beside a linear classifier.

    python benchmarks/banking77_ppo.py DATA/banking77

Both learn from the training file, and are scored on the same rows of the test file. The gate gets
100 of those. Work is kept under --work.
"""

import argparse
import json
from pathlib import Path
from statistics import fmean

from bench import POLICY, once
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline, make_union

import burnish
from burnish.nodes.statistics import p_value
from burnish.tasks.task import load_task


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="the folder with train.csv and test.csv")
    parser.add_argument("--rows", type=int, help="how many test rows; by default, all")
    parser.add_argument("--work", type=Path, default=Path(".burnish/benchmarks"))
    options = parser.parse_args()
    (work := options.work / "banking77-ppo").mkdir(parents=True, exist_ok=True)
    files = {side: str(options.data.resolve() / f"{side}.csv") for side in ("train", "test")}
    task = {
        "name": "banking77",
        "data": files | {"input": "{text}", "answer": "category"},
        "metric": "label",
        "prompt": "Classify the message.",
        "model": {"local": POLICY},
        "method": {"use": "ppo", "with": {"begin": {"updates": 51}}},  # Three passes.
        "gate": {"rows": 100},
    }
    (path := work / "task.yaml").write_text(json.dumps(task, indent=2))
    print(once(home := work / "history", "kind = 'run'", burnish.run, path).verdict, flush=True)
    scored = once(home, "kind = 'eval'", burnish.evaluate, path, rows=options.rows)
    sql = """
        SELECT avg(prompt_tokens) AS prompt, avg(completion_tokens) AS label_tokens_read,
               (SELECT sum(seconds) FROM node_runs WHERE node = 'update') AS training_seconds
        FROM llm_calls WHERE run_id = ?"""
    print(f"policy: {scored.score:.1%} on {scored.rows}", scored.interval)
    print(burnish.sql(sql, [scored.run_id], home=home)[0])

    sql = "SELECT input, gold, score FROM evaluations WHERE run_id = ?"
    rows, train = burnish.sql(sql, [scored.run_id], home=home), load_task(path).split.train
    words = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True)
    letters = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True)
    linear = make_pipeline(make_union(words, letters), LogisticRegression(C=20, max_iter=200))
    linear.fit([row.input for row in train], [row.answers[0] for row in train])
    pairs = list(zip(linear.predict([row["input"] for row in rows]), rows, strict=True))
    right = [float(label in row["gold"]) for label, row in pairs]
    p = p_value([row["score"] - own for row, own in zip(rows, right, strict=True)])
    print(f"linear: {fmean(right):.1%}; against the policy, p = {p:.2g}")


if __name__ == "__main__":
    main()

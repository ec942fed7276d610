"""Time the documented queries over a year of nightly history: 365 runs and a million calls.

    python benchmarks/history.py [--work FOLDER]

One real run on the scripted endpoint is copied under 365 ids and dates, with its calls and scores
repeated to size. Each query is timed through the command, so the time includes starting Python.
"""

import argparse
import math
import os
import re
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

import burnish
from burnish.storage.home import Home
from burnish.storage.query import literal
from burnish.storage.schema import TABLES

ROOT = Path(__file__).parent.parent
sys.path.insert(0, str(ROOT))

from tests.project import Project, tickets  # noqa: E402
from tests.scripted import Scripted  # noqa: E402

NIGHTS, CALLS = 365, 1_000_000
PROMOTION_EVERY = 30


def build(work: Path, home: Home) -> None:
    endpoint = Scripted()
    project = Project(work, endpoint.url)
    project.rows(tickets(2000))
    calls = burnish.run(project.task(budget={"calls": 3000}), home=work / "one").calls
    endpoint.close()
    source = burnish.connect(work / "one")
    home.create()
    for table, columns in TABLES.items():
        home.table(table).mkdir()
        source.execute(f"CREATE TABLE one_{table} AS FROM {table}")
        by_call = table in ("llm_calls", "holds", "evaluations")
        copies, most = (math.ceil(CALLS / NIGHTS / calls), math.ceil(CALLS / NIGHTS))
        for night in range(NIGHTS):
            if table in ("versions", "pools") and night % PROMOTION_EVERY:
                continue
            changes = [f"id || '.{night}.' || copy AS id", f"'night-{night:03}' AS run_id"]
            changes += [
                f"{name} - INTERVAL {NIGHTS - night} DAYS AS {name}"
                for name, kind in columns.items()
                if kind == "TIMESTAMPTZ"
            ]
            changes += [f"{night // PROMOTION_EVERY + 1} AS version"] * (table == "versions")
            changes += ["row_id || repeat('+', copy) AS row_id"] * (table == "evaluations")
            rows = f"SELECT t.* REPLACE ({', '.join(changes)}) FROM one_{table} t, "
            rows += f"range({copies}) r(copy) LIMIT {most}" if by_call else "range(1) r(copy)"
            path = home.table(table) / f"night-{night:03}.1.parquet"
            source.execute(f"COPY ({rows}) TO {literal(path)} (COMPRESSION zstd)")


def seconds(home: Home, *arguments: str | Path) -> float:
    times = []
    for _ in range(3):
        started = time.perf_counter()
        subprocess.run(
            [sys.executable, "-m", "burnish", *arguments],
            env=os.environ | {"BURNISH_HOME": str(home.path)},
            stdout=subprocess.DEVNULL,
            check=True,
        )
        times.append(time.perf_counter() - started)
    return median(times)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--work", type=Path, default=Path(".burnish/benchmarks"))
    work = parser.parse_args().work.absolute() / "history"
    home = Home(work / "year")
    if not home.path.exists():
        work.mkdir(parents=True, exist_ok=True)
        build(work, home)
    size = "SELECT count(DISTINCT run_id) AS runs, count(*) AS calls FROM llm_calls"
    print(burnish.sql(size, home=home.path)[0])

    page = (ROOT / "docs/queries.md").read_text()
    slowest = 0.0
    for title, sql in re.findall(r"## (.*?)\n.*?```sql\n(.*?)```", page, re.S):
        slowest = max(slowest, taken := seconds(home, "sql", sql, "--format", "json"))
        print(f"{taken:5.2f} s  {title}", flush=True)
    task = work / "task.yaml"
    others = [["runs"], ["show"], ["report", "--out", work / "report.html"], ["check", task]]
    for command in [*others, ["versions", task], ["export", task]]:
        print(f"{seconds(home, *command):5.2f} s  burnish {command[0]}", flush=True)
    return 0 if slowest < 2 else 1


if __name__ == "__main__":
    sys.exit(main())

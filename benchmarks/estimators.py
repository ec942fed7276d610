"""Count the episodes that each of OPTiMACS's estimators needs to find a known optimum.

    python benchmarks/estimators.py [--seeds 20] [--first 0]

No model is called. Each seed draws a new process, which both estimators meet with the same
behaviour policy. The optimum counts as reached once the choices are all right and stay so.
"""

import argparse
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from statistics import fmean, median

sys.path.insert(0, str(Path(__file__).parent.parent))

from tests.nodes.optimacs.process import PROCESSES, episodes_to_optimum

MOST_EPISODES = 20_000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--first", type=int, default=0)
    options = parser.parse_args()
    seeds = range(options.first, options.first + options.seeds)
    print("| process | default: median | mean | `paper`: median | mean | ratio | unfinished |")
    print("| --- " * 7 + "|")
    with ProcessPoolExecutor() as pool:
        for name in PROCESSES:
            ours, theirs = (
                list(pool.map(partial(episodes_to_optimum, name, estimator, MOST_EPISODES), seeds))
                for estimator in ("regret", "paper")
            )
            cells = [f"{mean(side):,.0f}" for side in (ours, theirs) for mean in (median, fmean)]
            left = " and ".join(str(side.count(MOST_EPISODES)) for side in (ours, theirs))
            print(
                f"| {name} | {' | '.join(cells)} | {median(ours) / median(theirs):.2f} | {left} |"
            )


if __name__ == "__main__":
    main()

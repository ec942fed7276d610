"""PPO on games that TextWorld makes.

    python benchmarks/text_games.py

Each game has two rooms and a quest of two commands. Work is kept under --work.
"""

import argparse
import json
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import textworld
from bench import POLICY, once, seconds_of

import burnish

GAMES = 100


def make(path: Path) -> None:
    """As `tw-make custom --world-size 2 --nb-objects 4 --quest-length 2 --seed N`."""
    options = textworld.GameOptions()
    options.seeds, options.path = int(path.stem), str(path)
    options.nb_rooms, options.nb_objects, options.quest_length = 2, 4, 2
    textworld.make(options)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--work", type=Path, default=Path(".burnish/benchmarks"))
    work = parser.parse_args().work / "text-games"
    (work / "games").mkdir(parents=True, exist_ok=True)
    paths = [work / "games" / f"{seed}.z8" for seed in range(1, GAMES + 1)]
    with ProcessPoolExecutor(2) as pool:
        list(pool.map(make, [path for path in paths if not path.exists()]))
    env = {"use": "textworld", "with": {"games": "games"}, "seeds": GAMES, "holdout": 0.4}
    task = {
        "name": "text-games",
        "env": env | {"steps": 6},
        "prompt": "You play a text game. Give your next command.",
        "model": {"local": POLICY},
        "method": {
            "use": "ppo",
            "with": {"begin": {"updates": 10}, "rollout": {"layouts": 10, "repeats": 12}},
        },
    }
    (path := work / "task.yaml").write_text(json.dumps(task, indent=2))
    run = once(home := work / "history", "kind = 'run'", burnish.run, path)
    print(json.dumps(vars(run) | {"seconds": seconds_of(home, run)}))


if __name__ == "__main__":
    main()

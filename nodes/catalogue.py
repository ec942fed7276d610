"""The built-in nodes, by the name that graph files `use`."""

from collections.abc import Callable
from typing import Any

from burnish.nodes import race, recipes
from burnish.nodes.context import Context
from burnish.nodes.gwo import default, paper
from burnish.tasks.candidate import Candidate


def task_prompt(ctx: Context) -> Candidate:
    return ctx.seed


_FUNCTIONS: list[Callable[..., Any]] = [
    task_prompt,
    race.answer_rows,
    race.score_answers,
    recipes.constrain,
    recipes.name_labels,
    recipes.nearest_demos,
    recipes.random_demos,
    recipes.majority_vote,
    recipes.step_by_step,
    default.start_strong,
    default.race_pack,
    default.breed_followers,
    paper.draw_pack,
    paper.judge_answers,
    paper.pick_leaders,
    paper.follow_leaders,
]
NODES = {function.__name__: function for function in _FUNCTIONS}

"""What a job must have if it trains weights, or acts in an environment."""

from collections.abc import Sequence

from burnish.errors import BadInput
from burnish.graphs.graph import Graph
from burnish.nodes.ppo.method import start_training
from burnish.tasks.candidate import Candidate
from burnish.tasks.task import Task

ON_TEXT = ("quasi_gan", "optimacs", "fixed_format", "autoform", "cot", "self_consistency")
"""These work on the text of an answer, which an episode does not have."""
NO_TEXT = "an agent in an environment answers no text; use `eval`, `plan`, or `act` in Python"


def trains(method: Graph) -> bool:
    return method.uses(start_training)


def check_methods(task: Task, methods: Sequence[Graph]) -> None:
    document, spec = task.document, task.spec
    if any(map(trains, methods)):
        if not spec.model.local:
            document.fault(("model",), "ppo changes weights, so it needs a `local` model")
        if spec.program:
            document.fault(("program",), "ppo trains a single agent; remove the program")
        if not task.world and spec.metric not in ("label", "choice"):
            document.fault(("metric",), "ppo picks among answers; it needs `label` or `choice`")
    for name in [method.spec.name for method in methods if task.world]:
        if name in ON_TEXT:
            document.fault(("method",), f"'{name}' does not work in an `env`; use ppo or gwo")
    document.raise_faults()


def require_same_base(task: Task, champion: Candidate) -> None:
    for adapter in (agent.adapter for agent in champion.agents.values()):
        if adapter and adapter.id and adapter.base != task.spec.model.local:
            raise BadInput(
                f"{task.document.at('model')}: {champion.origin} runs on `local: {adapter.base}` "
                "alone; undo the change, or start over with `burnish rollback TASK --to 0`"
            )

"""A graph's boxes and arrows, as plain data. It is stored with a run, and drawn from there."""

from typing import TypedDict

from burnish.graphs.graph import Graph


class Box(TypedDict):
    use: str
    for_each: str | None
    is_graph: bool


class Arrow(TypedDict):
    sources: list[str]
    targets: list[str]
    label: str
    is_limit: bool


class Outline(TypedDict):
    name: str
    boxes: dict[str, Box]
    arrows: list[Arrow]


def outline(graph: Graph) -> Outline:
    boxes = {
        name: Box(
            use=step.body.spec.name if isinstance(step.body, Graph) else step.body.__name__,
            for_each=next(iter(step.spec.for_each), None),
            is_graph=isinstance(step.body, Graph),
        )
        for name, step in graph.steps.items()
    }
    arrows = []
    for edge in graph.spec.edges:
        for label, route in (edge.cases or {"": edge.to}).items():
            arrows.append(Arrow(sources=edge.sources, targets=route, label=label, is_limit=False))
        if limit := edge.limit:
            label = f"after {limit.visits} visits"
            arrows.append(
                Arrow(sources=edge.sources, targets=limit.then, label=label, is_limit=True)
            )
    return Outline(name=graph.spec.name, boxes=boxes, arrows=arrows)

"""Draw a graph as a Mermaid flowchart."""

import re

from burnish.graphs.graph import Graph
from burnish.graphs.schema import END, START


def mermaid(graph: Graph) -> str:
    # Prefixed, since names such as `end` and `class` are Mermaid's own words.
    ids = {name: f"n_{name}" for name in graph.steps} | {START: START, END: END}
    lines = ["flowchart TD", f"{START}([start])", f"{END}([done])"]
    for name, step in graph.steps.items():
        each = "".join(f", for each {_text(item)}" for item in step.spec.for_each)
        if isinstance(step.body, Graph):
            lines.append(f'{ids[name]}[["{name}<br>{_text(step.body.spec.name)}{each}"]]')
        else:
            lines.append(f'{ids[name]}["{name}<br>{_text(step.body.__name__)}{each}"]')
    for edge in graph.spec.edges:
        arrows = [(f'-->|"{_text(case)}"|', route) for case, route in edge.cases.items()]
        arrows = arrows or [("-->", edge.to)]
        if edge.limit:
            arrows.append((f'-.->|"after {edge.limit.visits} visits"|', edge.limit.then))
        for arrow, route in arrows:
            source, target = (" & ".join(ids[n] for n in names) for names in (edge.sources, route))
            lines.append(f"{source} {arrow} {target}")
    return "\n    ".join(lines)


def _text(label: str) -> str:
    return re.sub(r"[^\w ]", lambda sign: f"#{ord(sign[0])};", label)

"""Draw a graph as a Mermaid flowchart."""

import re

from burnish.edges import END, START
from burnish.graphs.graph import Graph
from burnish.graphs.outline import outline


def mermaid(graph: Graph) -> str:
    drawn = outline(graph)
    # Prefixed, since names such as `end` and `class` are Mermaid's own words.
    ids = {name: f"n_{name}" for name in drawn["boxes"]} | {START: START, END: END}
    lines = ["flowchart TD", f"{START}([start])", f"{END}([done])"]
    for name, box in drawn["boxes"].items():
        each = f", for each {_text(box['for_each'])}" if box["for_each"] else ""
        shape = f'["{name}<br>{_text(box["use"])}{each}"]'
        lines.append(ids[name] + (f"[{shape}]" if box["is_graph"] else shape))
    for arrow in drawn["arrows"]:
        ends = arrow["sources"], arrow["targets"]
        source, target = (" & ".join(ids[name] for name in names) for names in ends)
        label = arrow["label"] and f'|"{_text(arrow["label"])}"|'
        lines.append(f"{source} {'-.->' if arrow['is_limit'] else '-->'}{label} {target}")
    return "\n    ".join(lines)


def _text(label: str) -> str:
    return re.sub(r"[^\w ]", lambda sign: f"#{ord(sign[0])};", label)

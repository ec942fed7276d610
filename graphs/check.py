"""Faults in how a graph's nodes are wired and its edges are drawn."""

from collections import defaultdict
from typing import Any, Literal, get_args, get_origin

from burnish.documents import Document
from burnish.edges import END, START, Edge
from burnish.errors import suggest
from burnish.graphs.graph import Step
from burnish.graphs.schema import GraphSpec
from burnish.graphs.signature import bare, fits, type_name
from burnish.tasks.candidate import Candidate

Writers = dict[str, dict[str, Any]]
"""For each key of the state, the nodes that write it and the type that each writes."""


def check_wiring(document: Document, spec: GraphSpec, steps: dict[str, Step]) -> None:
    writers: Writers = defaultdict(dict)
    for key in spec.inputs:
        writers[key]["the graph's input"] = Candidate if key == "candidate" else Any
    for name, node in spec.nodes.items():
        kinds = steps[name].signature.results(len(node.out)) if name in steps else None
        if name in steps and kinds is None:
            returns = type_name(steps[name].signature.returns)
            message = f"names {len(node.out)} outputs, but {node.use} returns {returns}"
            document.fault(("nodes", name, "out"), f"{message}; give one name for each value")
        for key, kind in zip(node.out, kinds or [Any] * len(node.out), strict=True):
            writers[key][f"'{name}'"] = list.__class_getitem__(kind) if node.for_each else kind
    for name, step in steps.items():
        _check_reads(document, name, step, writers)
    for key in spec.out:
        for writer, kind in writers.get(key, {}).items():
            if key == "candidate" and not fits(kind, Candidate):
                message = f"{writer} writes 'candidate' as {type_name(kind)}"
                document.fault(("out",), f"{message}; it must be a Candidate")
    for n, edge in enumerate(spec.edges):
        for writer, kind in writers.get(edge.switch or "", {}).items():
            labels = get_args(bare(kind)) if get_origin(bare(kind)) is Literal else ()
            if missing := [label for label in map(case_of, labels) if label not in edge.cases]:
                message = f"{writer} may return {', '.join(missing)}; add a case for each"
                document.fault(("edges", n, "cases"), message)


def case_of(label: object) -> str:
    """The key under `cases` for what a node returned."""
    return str(label).lower() if isinstance(label, bool) else str(label)


def _check_reads(document: Document, name: str, step: Step, writers: Writers) -> None:
    node, takes = step.spec, step.signature.takes
    for section, reads in (("in", node.reads), ("for_each", node.for_each)):
        for parameter, key in reads.items():
            place = ("nodes", name, section, parameter)
            if parameter not in takes:
                fix = suggest(parameter, takes)
                document.fault(place, f"{node.use} has no parameter '{parameter}'; {fix}")
                continue
            wanted = takes[parameter]
            wanted = list.__class_getitem__(wanted) if section == "for_each" else wanted
            for writer, kind in writers.get(key, {}).items():
                if not fits(kind, wanted):
                    document.fault(
                        place,
                        f"{writer} writes '{key}' as {type_name(kind)}, but '{name}' reads it as "
                        f"{type_name(wanted)}; wire another key, or change one of the types",
                    )
    for parameter in sorted(
        step.signature.required - {*node.reads, *node.for_each, *step.settings}
    ):
        message = f"{node.use} needs '{parameter}'; give it under `in`, `for_each` or `with`"
        document.fault(("nodes", name), message)


def check_edges(document: Document, spec: GraphSpec) -> bool:
    """Whether the edges are sound enough for their paths to be followed."""
    before = len(document.faults)
    for name in spec.nodes:
        if not name.replace("-", "_").isidentifier() or name in (START, END) or name[:2] == "__":
            document.fault(("nodes", name), "use letters, digits and `_`, and not START or END")
    for n, edge in enumerate(spec.edges):
        _check_edge(document, spec, n, edge)
    sound = len(document.faults) == before
    reached = spec.reach([START])
    for name, node in spec.nodes.items():
        if name not in reached:
            document.fault(("nodes", name), "is never reached from START; add an edge to it")
        if not any(name in edge.sources for edge in spec.edges):
            document.fault(("nodes", name), f"leads nowhere; add {{from: {name}, to: END}}")
        _check_written(document, spec, ("nodes", name), [*(node.reads | node.for_each).values()])
    _check_written(document, spec, ("out",), spec.out)
    looped: set[str] = set()
    for n, edge in reversed(list(enumerate(spec.edges))):
        _check_written(document, spec, ("edges", n, "switch"), [edge.switch] if edge.switch else [])
        onward = spec.reach(edge.exits if edge.limit else edge.targets, past_limits=False)
        if (cycle := onward & set(edge.sources)) and not cycle & looped:
            looped |= onward
            fix = "add `limit: {visits: 10, then: END}`, with a `then` that leaves it"
            document.fault(("edges", n), f"the cycle through '{min(cycle)}' has no limit; {fix}")
    return sound and not looped


def _check_written(
    document: Document, spec: GraphSpec, place: tuple[str | int, ...], keys: list[str]
) -> None:
    for key in keys:
        if key not in spec.keys:
            document.fault(place, f"nothing writes '{key}'; {suggest(key, sorted(spec.keys))}")


def _check_edge(document: Document, spec: GraphSpec, n: int, edge: Edge) -> None:
    for names, terminal in ((edge.sources, START), (edge.targets, END)):
        for name in names:
            if name not in spec.nodes and name != terminal:
                fix = suggest(name, [*spec.nodes, terminal])
                document.fault(("edges", n), f"there is no node '{name}'; {fix}")
    if bool(edge.to) == bool(edge.switch) or bool(edge.switch) != bool(edge.cases):
        document.fault(("edges", n), "give either `to`, or both `switch` and `cases`")
    elif not all(edge.routes):
        document.fault(("edges", n, "cases"), "a case leads nowhere; name a node or END")
    if START in edge.sources and (len(edge.sources) > 1 or edge.limit):
        document.fault(("edges", n), "START happens once, first; give it an edge of its own")
    if len(set(edge.sources)) < len(edge.sources):
        document.fault(("edges", n), "`from` names a node twice; remove one")

"""Compile a checked graph to LangGraph."""

import inspect
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from functools import partial
from operator import or_
from random import Random
from typing import Annotated, Any, TypedDict

from langgraph import graph as langgraph
from langgraph.types import Send
from pydantic import TypeAdapter

from burnish.edges import END, START, Edge
from burnish.errors import BurnishError, Stopped, suggest
from burnish.graphs.check import case_of
from burnish.graphs.graph import Graph, Step
from burnish.graphs.recorder import Recorder
from burnish.graphs.schema import GraphSpec
from burnish.nodes.context import Context
from burnish.usercode import described

Values = dict[str, Any]


def _merge_or_clear(old: Values, new: Values) -> Values:
    return {key: value for key, value in (old | new).items() if value is not None}


class State(TypedDict, total=False):
    values: Annotated[Values, or_]
    """What the nodes have written, frozen."""
    visits: Annotated[dict[str, int], or_]
    parts: Annotated[Values, _merge_or_clear]
    """The outputs of each item of a fan-out, until they are collected."""
    path: str
    """Names this use of the graph. Node runs are named, and seeded, by their place under it."""
    item: int


def start(path: str, values: Values) -> State:
    return State(values=values, visits={}, parts={}, path=path)


def build(graph: Graph, context: Context, recorder: Recorder) -> Any:
    builder: Any = langgraph.StateGraph(State)
    exits = {}
    for name, step in graph.steps.items():
        node = _Node(graph.spec.name, name, step, context, recorder)
        if step.spec.for_each:
            exits[name] = f"{name}.collect"
            builder.add_node(name, _nothing)
            builder.add_node(f"{name}.item", node.run_item)
            builder.add_node(exits[name], node.collect)
            builder.add_conditional_edges(name, node.fan_out)
            builder.add_edge(f"{name}.item", exits[name])
        else:
            exits[name] = name
            builder.add_node(name, node.run)
    wire(builder, graph.spec, {name: name for name in graph.steps}, exits)
    return builder


def wire(builder: Any, spec: GraphSpec, entries: dict[str, str], exits: dict[str, str]) -> None:
    """Draw the edges, given the LangGraph node at which each of ours starts, and ends."""
    entries, exits = entries | {END: langgraph.END}, exits | {START: langgraph.START}
    for n, edge in enumerate(spec.edges):
        source = exits[edge.sources[0]]
        if len(edge.sources) > 1:
            source = f"join.{n}"
            builder.add_node(source, _nothing)
            builder.add_edge([exits[name] for name in edge.sources], source)
        if edge.switch or edge.limit:
            builder.add_conditional_edges(source, _router(spec, edge, f"edge_{n}", entries))
        else:
            for target in edge.to:
                builder.add_edge(source, entries[target])


async def _nothing(state: State) -> State:
    return {}


def _router(
    spec: GraphSpec, edge: Edge, name: str, entries: dict[str, str]
) -> Callable[[State], Awaitable[list[str]]]:
    looping = [route for route in edge.routes if spec.reach(route) & set(edge.sources)]

    async def route(state: State) -> list[str]:
        chosen = edge.to
        if edge.switch:
            label = case_of(state["values"][edge.switch])
            if label not in edge.cases:
                fix = suggest(label, edge.cases)
                raise Stopped(f"graph {spec.name}: no case for {edge.switch} = '{label}'; {fix}")
            chosen = edge.cases[label]
        if (
            edge.limit
            and chosen in looping
            and state["visits"][edge.sources[0]] >= edge.limit.visits
        ):
            chosen = edge.limit.then
        return [entries[target] for target in chosen]

    route.__name__ = name  # LangGraph tells a node's branches apart by name.
    return route


@dataclass
class _Node:
    graph: str
    name: str
    step: Step
    context: Context
    recorder: Recorder

    def __post_init__(self) -> None:
        spec, body = self.step.spec, self.step.body
        self._reads = spec.reads | spec.for_each
        self._types = {key: TypeAdapter(self.step.signature.takes[key]) for key in self._reads}
        if isinstance(body, Graph):
            self._inner = build(body, self.context, self.recorder).compile()

    async def run(self, state: State) -> State:
        return State(values=await self._call(state), visits={self.name: self._visit(state)})

    async def fan_out(self, state: State) -> list[Send] | str:
        """With no items, an empty list of Sends would end the graph."""
        sends = [Send(f"{self.name}.item", state | {"item": n}) for n in self._items(state)]
        return sends or f"{self.name}.collect"

    async def run_item(self, state: State) -> State:
        return State(parts={f"{self.name}.{state['item']}": await self._call(state)})

    async def collect(self, state: State) -> State:
        keys = [f"{self.name}.{n}" for n in self._items(state)]
        values = {out: [state["parts"][key][out] for key in keys] for out in self.step.spec.out}
        visits = {self.name: self._visit(state)}
        return State(values=values, visits=visits, parts=dict.fromkeys(keys))

    def _items(self, state: State) -> range:
        (key,) = self.step.spec.for_each.values()
        if not isinstance(items := state["values"][key], list):
            raise Stopped(f"graph {self.graph}: '{self.name}' needs a list in '{key}'")
        return range(len(items))

    def _visit(self, state: State) -> int:
        return state["visits"].get(self.name, 0) + 1

    async def _call(self, state: State) -> Values:
        spec, body, item = self.step.spec, self.step.body, state.get("item")
        inputs = {parameter: state["values"][key] for parameter, key in self._reads.items()}
        inputs |= {parameter: inputs[parameter][item] for parameter in spec.for_each}
        visit = self._visit(state)
        path = f"{state['path']}/{self.name}.{visit}" + ("" if item is None else f".{item}")
        settings = self.recorder.freeze(self.step.settings)
        columns = {"graph": self.graph, "visit": visit, "item": item, "settings": settings}
        with self.recorder.node_run(path, self.name, inputs=inputs, **columns) as outputs:
            if isinstance(body, Graph):
                values = (await self._inner.ainvoke(start(path, inputs)))["values"]
                outputs.update(zip(spec.out, (values[key] for key in body.spec.out), strict=False))
            else:
                outputs.update(await self._call_function(body, path, inputs))
        return outputs

    async def _call_function(
        self, function: Callable[..., Any], path: str, inputs: Values
    ) -> Values:
        out, thaw = self.step.spec.out, self.recorder.thaw
        try:
            arguments = {k: self._types[k].validate_python(thaw(v)) for k, v in inputs.items()}
            if self.step.signature.context:
                arguments[self.step.signature.context] = replace(
                    self.context,
                    random=Random(f"{self.context.salt}/{path}"),
                    report=partial(self.recorder.report, self.graph),
                )
            result = function(**arguments, **self.step.settings)
            result = await result if inspect.isawaitable(result) else result
            results = result if len(out) > 1 else [result] * len(out)
            return {
                key: self.recorder.freeze(value) for key, value in zip(out, results, strict=True)
            }
        except BurnishError:
            raise
        except Exception as error:
            where = f"node '{self.name}' of graph {self.graph}"
            raise Stopped(f"{where} raised {described(error)}") from error

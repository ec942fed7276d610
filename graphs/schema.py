"""The schema of a graph file."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field, PositiveInt

from burnish.documents import Strict

START, END = "START", "END"

Names = Annotated[list[str], BeforeValidator(lambda v: [v] if isinstance(v, str) else v)]


class NodeSpec(Strict):
    use: str
    reads: dict[str, str] = Field({}, alias="in")
    for_each: dict[str, str] = Field({}, max_length=1)
    settings: dict[str, Any] = Field({}, alias="with")
    preset: str | None = None
    out: Names = Field([])


class Limit(Strict):
    visits: PositiveInt
    then: Names = Field(min_length=1)


class Edge(Strict):
    sources: Names = Field(alias="from", min_length=1)
    to: Names = Field([])
    switch: str | None = None
    cases: dict[str, Names] = Field({})
    limit: Limit | None = None

    @property
    def routes(self) -> list[list[str]]:
        """The alternatives, before any limit. The nodes of one route run in parallel."""
        return list(self.cases.values()) or [self.to]

    @property
    def exits(self) -> list[str]:
        return self.limit.then if self.limit else []

    @property
    def targets(self) -> list[str]:
        return [name for route in (*self.routes, self.exits) for name in route]


class Change(Strict):
    """What a preset does to one node. With another function, it starts from no settings."""

    use: str | None = None
    settings: dict[str, Any] = Field({}, alias="with")


class GraphSpec(Strict):
    name: str
    inputs: Names = Field(["candidate"], alias="in")
    out: Names = Field(["candidate"])
    nodes: dict[str, NodeSpec] = Field(min_length=1, max_length=200)
    edges: list[Edge] = Field(max_length=1000)
    presets: dict[str, dict[str, Change]] = Field({})

    @property
    def keys(self) -> set[str]:
        """Every key that the state can hold."""
        return {*self.inputs, *(key for node in self.nodes.values() for key in node.out)}

    def reach(self, names: list[str], *, past_limits: bool = True) -> set[str]:
        """These nodes, and all that can follow them."""
        found, todo = set(names), list(names)
        while todo:
            name = todo.pop()
            for edge in self.edges:
                if name in edge.sources:
                    onward = edge.exits if edge.limit and not past_limits else edge.targets
                    todo += set(onward) - found
                    found.update(onward)
        return found

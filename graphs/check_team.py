"""Faults in how a team is wired. It is checked as the graph whose nodes are its agents."""

from typing import Any

from burnish.errors import suggest
from burnish.graphs.check import check_edges
from burnish.graphs.paths import check_paths
from burnish.graphs.schema import GraphSpec, NodeSpec
from burnish.tasks.program import LoadedProgram
from burnish.tasks.spec import Program

OTHERWISE = "otherwise"


def as_graph(team: Program) -> GraphSpec:
    """Each agent writes the key of its own name, which is what a `switch` on it reads."""
    nodes = {name: NodeSpec(use="agent", out=[name]) for name in team.agents}
    empty: dict[str, Any] = {"in": [], "out": []}
    return GraphSpec(name="team", nodes=nodes, edges=team.edges, **empty)


def check_team(program: LoadedProgram | None) -> None:
    if not program or program.code:
        return
    team, document = program.spec, program.document.within(aliases={"nodes": "agents"})
    spec = as_graph(team)
    for name, member in team.agents.items():
        for other in sorted({*(member.hears or ())} - team.agents.keys()):
            fix = suggest(other, team.agents)
            document.fault(("agents", name, "in"), f"there is no agent '{other}'; {fix}")
    for n, edge in enumerate(team.edges):
        if edge.switch and OTHERWISE not in edge.cases:
            fix = f"add `{OTHERWISE}`, for a reply in which no line starts with a case"
            document.fault(("edges", n, "cases"), fix)
        if edge.switch and edge.switch in [earlier.switch for earlier in team.edges[:n]]:
            document.fault(("edges", n, "switch"), "two edges switch on this agent; join them")
    if check_edges(document, spec):
        check_paths(document, spec)
    document.raise_faults()

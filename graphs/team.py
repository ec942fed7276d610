"""A team as a LangGraph: its agents are the nodes, and its edges are those of any graph."""

import re
from collections.abc import Iterable
from functools import partial
from typing import Any

from langchain_core.runnables.config import var_child_runnable_config
from langgraph import graph as langgraph
from langsmith import tracing_context

from burnish.graphs.check_team import OTHERWISE, as_graph
from burnish.graphs.compile import State, start, wire
from burnish.models.calls import Reply
from burnish.nodes.programs.conversation import Conversation, RowFailed, chat_for, current
from burnish.tasks.answers import visible
from burnish.tasks.rows import Template
from burnish.tasks.spec import Program
from burnish.tasks.team import share_of
from burnish.tasks.transcript import USER, Turn


def case_in(reply: str, cases: Iterable[str]) -> str:
    """The case that starts the reply's last line to start with one."""
    for text in reversed(reply.splitlines()):
        for case in sorted(cases, key=len, reverse=True):
            if case != OTHERWISE and re.match(rf"[\W_]*{re.escape(case)}(?![^\W_])", text, re.I):
                return case
    return OTHERWISE


class Team:
    def __init__(self, team: Program, template: Template) -> None:
        self._team, self._template = team, template
        builder: Any = langgraph.StateGraph(State)
        # Of agents that speak at once, LangGraph takes the replies in the order of these names.
        names = {name: f"{n:02}.{name}" for n, name in enumerate(team.agents)}
        for name, node in names.items():
            builder.add_node(node, partial(self._turn, name))
        wire(builder, as_graph(team), names, names)
        self._graph = builder.compile()

    async def __call__(self, talk: Conversation) -> Reply:
        outer = current.set(talk), var_child_runnable_config.set(None)  # No subgraph of a method.
        try:
            with tracing_context(enabled=False):
                state = await self._graph.ainvoke(start("", {}), {"recursion_limit": 2**31})
        finally:
            current.reset(outer[0])
            var_child_runnable_config.reset(outer[1])
        last: Reply = state["values"]["the last word"]
        return last

    async def _turn(self, name: str, state: State) -> State:
        talk, member, edges = current.get(), self._team.agents[name], self._team.edges
        leading = [source for edge in edges if name in edge.targets for source in edge.sources]
        heard = {
            sender: state["values"][key]
            for sender in (leading if member.hears is None else member.hears)
            if (key := f"{sender} said") in state["values"]
        }
        own = share_of(talk.row, member, self._template)
        if heard:
            text = "\n\n".join(f"From {sender}:\n{said}" for sender, said in heard.items())
            mail = await talk.deliver(" and ".join(heard), name, text)
            read = f"{own}\n\n{mail.sent or mail.text}".strip()
        else:
            mail = await talk.deliver(USER, name, own)
            read = mail.sent or mail.text
        agent = talk.candidate.agents[name]
        reply = await talk.speak(name, agent, chat_for(agent, read, member.rules))
        if reply.error:
            raise RowFailed(f"{name}: {reply.error}")
        talk.turns.append(Turn(name, read, said := visible(reply.text), mail))
        # A reply that was cut off is still passed on, and steers nothing.
        cases = [c for e in edges if e.switch == name and not reply.truncated for c in e.cases]
        values = {name: case_in(said, cases), f"{name} said": said, "the last word": reply}
        return State(values=values, visits={name: state["visits"].get(name, 0) + 1})

"""The script of each kind of program."""

from collections.abc import Awaitable, Callable

from burnish.graphs.team import Team
from burnish.models.calls import Reply
from burnish.nodes.programs.conversation import Conversation, single_agent
from burnish.nodes.programs.own_code import OwnCode
from burnish.tasks.code import Code
from burnish.tasks.rows import Template
from burnish.tasks.spec import Program


def script_for(
    program: Program | None, code: Code | None, template: Template
) -> Callable[[Conversation], Awaitable[Reply]]:
    if code:
        return OwnCode(code)
    return Team(program, template) if program else single_agent

"""The script of each kind of program."""

from burnish.graphs.team import Team
from burnish.nodes.programs.conversation import Script, single_agent
from burnish.nodes.programs.own_code import OwnCode
from burnish.tasks.code import Code
from burnish.tasks.rows import Template
from burnish.tasks.spec import Program


def script_for(program: Program | None, code: Code | None, template: Template) -> Script:
    if not program:
        return single_agent
    return OwnCode(code, program.timeout) if code else Team(program, template)

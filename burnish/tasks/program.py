"""A task's `program`, loaded: a team with its file read in, or the user's code."""

from dataclasses import dataclass

from burnish.digest import digest
from burnish.documents import Document
from burnish.errors import nearest
from burnish.tasks.candidate import Agent
from burnish.tasks.code import Code, Declared, load_code
from burnish.tasks.rows import Template
from burnish.tasks.spec import Model, Program
from burnish.tasks.team import check_shares, load_team


@dataclass(frozen=True)
class LoadedProgram:
    spec: Program
    document: Document
    """The file, or the part of one, that declares it."""
    code: Code | None = None

    def agents(self, model: Model) -> dict[str, Agent]:
        """As written. `model` is for those that have none of their own."""
        members = self.spec.agents
        team = {name: Declared(member.prompt or "") for name, member in members.items()}
        own = {name: member.model for name, member in members.items()}
        declared = self.code.agents.copy() if self.code else team
        return {name: one.agent(own.get(name) or model) for name, one in declared.items()}

    def fingerprint(self) -> str:
        wiring = self.spec.model_dump(exclude={"agents": {"__all__": {"model"}}, "timeout": True})
        models = {name: one.model.label for name, one in self.spec.agents.items() if one.model}
        return digest(wiring, models, self.code and self.code.source)


def models_of(model: Model, program: Program | None) -> dict[str, tuple[Model, str]]:
    """By role, each with its key in the file. An agent with its own model is a role too."""
    members = program.agents if program else {}
    own = {n: (m.model, f"program.agents.{n}.model") for n, m in members.items() if m.model}
    return {"model": (model, "model"), **own}


def load_program(
    task: Document, given: Program, prompt: str, template: Template, *, import_code: bool
) -> LoadedProgram:
    if not given.is_code:
        team, document = load_team(task, given, prompt)
        check_shares(document, team, template)
        task.faults += document.faults
        return LoadedProgram(team, document)
    document, code = task.within("program"), Code(str(given.use))
    if import_code:
        code = load_code(code.name, task.path.parent, document.at())
    unnamed = code.agents.keys() - given.agents.keys()
    for name, member in given.agents.items():
        if member.model_fields_set - {"model"}:
            document.fault(
                ("agents", name), "takes only `model`; the code has its prompt and input"
            )
        if name not in code.agents and (close := nearest(name, unnamed)):
            document.fault(("agents", name), f"the code has no such agent; did you mean '{close}'?")
    return LoadedProgram(given, document, code)

"""A team's agents: where they are declared, and which share of a row each one reads."""

import re
from collections.abc import Sequence
from pathlib import Path

from burnish.documents import Document
from burnish.errors import BadInput, suggest
from burnish.tasks.files import fold
from burnish.tasks.rows import Row, Template
from burnish.tasks.spec import Member, Program

SHIPPED = {path.stem: path for path in sorted(Path(__file__).with_name("teams").glob("*.yaml"))}


def load_team(task: Document, given: Program, prompt: str) -> tuple[Program, Document]:
    """The team with the task file's changes made, and the document that holds its edges."""
    document, team = task.within("program"), given
    if given.use:
        document = Document(_file(task, given.use))
        team = document.parse(Program)
        if team.use or not team.edges:
            document.fault(("edges",), "a team file holds `agents` and `edges`, and no `use`")
        document.raise_faults()
    for name in given.agents.keys() - team.agents.keys():
        task.fault(("program", "agents", name), f"is not in the team; {suggest(name, team.agents)}")
    agents = {}
    for name, member in team.agents.items():
        changes = given.agents.get(name, Member())
        member = member.model_copy(
            update={k: getattr(changes, k) for k in changes.model_fields_set}
        )
        if not member.prompt:
            document.fault(("agents", name, "prompt"), "is missing; add it")
        own = (member.prompt or "").replace("{prompt}", prompt).strip()
        agents[name] = member.model_copy(update={"prompt": own or None})
    return Program(agents=agents, edges=team.edges), document


def _file(task: Document, name: str) -> Path:
    if name.lower().endswith((".yaml", ".yml")):
        return task.path.parent / name
    if name not in SHIPPED:
        fix = suggest(name, [*SHIPPED, "a .yaml team file", "module:function"])
        raise BadInput(f"{task.at('program')}: there is no team '{name}'; {fix}")
    return SHIPPED[name]


def check_shares(document: Document, team: Program, template: Template) -> None:
    """An agent reads only columns of `data.input`, by which rows are told apart and split."""
    known = {fold(column) for column in template.columns}
    for name, member in team.agents.items():
        slots = Template.slots(member.input or "")
        for slot in [slot for slot in slots if fold(slot) not in known and slot.isidentifier()]:
            fix = suggest(slot, template.columns)
            document.fault(("agents", name, "input"), f"data.input has no column '{slot}'; {fix}")
        if member.share and len(known) < 2:
            fix = 'give data.input two, as in "{context}\\n\\n{question}"'
            document.fault(("agents", name, "share"), f"would divide the only column; {fix}")


def share_of(row: Row, member: Member, template: Template) -> str:
    """An input that came as bare text has no columns, so every agent reads the whole of it."""
    if not row.values or (member.input is None and not member.share):
        return row.input
    values = dict(row.values)
    if member.share:
        values[row.longest] = _part(values[row.longest], *map(int, member.share.split("/")))
    text = template.text if member.input is None else member.input
    folded = {fold(name): value for name, value in values.items()}
    own = {slot: folded[fold(slot)] for slot in Template.slots(text) if fold(slot) in folded}
    return Template(text, tuple(own)).fill(own)


def _part(text: str, number: int, parts: int) -> str:
    """Cut between lines, or between sentences if there are too few of those."""
    pieces: Sequence[str] = re.split(r"(?<=\n)(?=[^\n])", text)
    if len(pieces) < parts:
        pieces = re.split(r"(?<=[.!?] )|(?<=[\u3002\n])(?=[^\n])", text)
    first, last = ((n * len(pieces) + parts - 1) // parts for n in (number - 1, number))
    return "".join(pieces[first:last]).strip()

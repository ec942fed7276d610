"""The user's own program, and the agents that it declares."""

from collections.abc import Mapping
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from burnish.errors import BadInput, suggest
from burnish.tasks.candidate import Agent, Decoding
from burnish.tasks.spec import NAMING, RESERVED, Model
from burnish.usercode import load_module, source_of


@dataclass(frozen=True)
class Declared:
    """An agent as its code has it."""

    prompt: str
    temperature: float = 0.0
    max_tokens: int | None = None

    def agent(self, model: Model) -> Agent:
        limit = self.max_tokens or model.reply_limit
        decoding = Decoding(self.temperature, max_tokens=limit)
        return Agent(self.prompt, decoding=decoding, written=self.prompt)


@dataclass
class Code:
    name: str
    target: Any = None
    """A function, or a LangChain Runnable such as a compiled LangGraph."""
    source: str = ""
    agents: dict[str, Declared] = field(default_factory=dict)
    """One that is made inside a function is known only once that has run."""

    def declare(self, name: str, agent: Declared) -> None:
        if name in RESERVED or not name.replace("-", "_").isidentifier():
            raise ValueError(f"'{name}' cannot name an agent; {NAMING}")
        if self.agents.setdefault(name, agent) != agent:
            raise ValueError(
                f"the agent '{name}' is made twice, with other prompts or settings; give each "
                "agent its own name, and as `prompt` only the text that never changes"
            )


loading: ContextVar[Code | None] = ContextVar("loading", default=None)


def load_code(name: str, folder: Path, at: str) -> Code:
    module_name, _, attribute = name.rpartition(":")
    token = loading.set(code := Code(name))
    try:
        module = load_module(module_name.removesuffix(".py"), folder)
    finally:
        loading.reset(token)
    found = {key: value for key, value in vars(module).items() if _runs(value)}
    if attribute not in found:
        fix = _fix(attribute, getattr(module, attribute, None), found)
        raise BadInput(f"{at}: '{attribute}' is no function or compiled graph; {fix}")
    code.target, code.source = found[attribute], source_of(module, folder)
    return code


def _runs(value: object) -> bool:
    return callable(value) or hasattr(value, "ainvoke")


def _fix(name: str, value: object, found: Mapping[str, Any]) -> str:
    return (
        f"name the result of {name}.compile()"
        if hasattr(value, "compile")
        else suggest(name, found)
    )

"""The Python API. Each function imports what it needs, so that `import burnish` is quick."""

from burnish.api.champion import chat_model, export, load, plan, rollback, versions
from burnish.api.history import connect, sql, write_report
from burnish.api.optimise import ask, check, evaluate, resume, run, sweep

__all__ = [
    "ask",
    "chat_model",
    "check",
    "connect",
    "evaluate",
    "export",
    "load",
    "plan",
    "resume",
    "rollback",
    "run",
    "sql",
    "sweep",
    "versions",
    "write_report",
]

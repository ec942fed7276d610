"""Burnish improves LLM agents on their owner's data."""

from burnish.api import (
    ask,
    chat_model,
    check,
    connect,
    evaluate,
    export,
    load,
    plan,
    resume,
    rollback,
    run,
    sql,
    sweep,
    versions,
    write_report,
)
from burnish.errors import BadInput, BurnishError, Stopped

__all__ = [
    "BadInput",
    "BurnishError",
    "Stopped",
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

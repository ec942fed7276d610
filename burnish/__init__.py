"""Burnish improves LLM agents on their owner's data."""

from burnish.api import check, evaluate, resume, run, sql
from burnish.errors import BadInput, BurnishError, Stopped

__all__ = ["BadInput", "BurnishError", "Stopped", "check", "evaluate", "resume", "run", "sql"]

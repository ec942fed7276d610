"""The `burnish` command."""

from burnish.cli.commands import main

__all__ = ["main"]

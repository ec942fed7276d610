"""Environments: text in, one of the valid actions out."""

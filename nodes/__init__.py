"""Nodes: plain typed functions that graph files wire together."""

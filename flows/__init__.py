"""A run from start to gate, and the Prefect flow around it."""

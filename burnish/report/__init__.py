"""The story of a run, as a page and as charts."""

"""Order batching: which orders a picker should collect on one trip."""

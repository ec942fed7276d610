"""One client for every model, its budget, and the embedded model."""

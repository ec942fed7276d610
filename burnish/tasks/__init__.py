"""Task files, their data and their metrics."""

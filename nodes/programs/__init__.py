"""Programs: what turns a candidate and a row into a reply."""

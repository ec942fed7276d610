"""A household in text, in which robots see only the rooms that they have entered."""

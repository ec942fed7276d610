"""Content addresses."""

import json
from hashlib import blake2b


def digest(*parts: object) -> str:
    """Name JSON values by their content. Stored ids and the split rest on this: never change it."""
    text = json.dumps(parts, sort_keys=True, separators=(",", ":"))
    return blake2b(text.encode(), digest_size=8).hexdigest()

"""Prefect's server and UI, for this machine alone. `burnish up` runs this module with a port."""

import sys

import uvicorn
from prefect.server.api import collections
from prefect.server.api.server import create_app
from starlette.middleware.trustedhost import TrustedHostMiddleware

if __name__ == "__main__":
    # With no address for its catalogues, Prefect reads the copies in its wheel, and not GitHub's.
    collections.KNOWN_VIEWS.update(dict.fromkeys(collections.KNOWN_VIEWS, ""))
    # Whoever reaches the API can run code, so a web page must not, under a name of its own.
    app = TrustedHostMiddleware(create_app(final=True), ["127.0.0.1", "localhost"])
    uvicorn.run(app, host="127.0.0.1", port=int(sys.argv[1]), log_level="warning")

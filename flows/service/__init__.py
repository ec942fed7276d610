"""All that needs Prefect: the flow, its artifacts, and the service that runs it every night."""

import os

# Set before Prefect is imported, and inherited by the server, the workers and their flows.
os.environ.setdefault("DO_NOT_TRACK", "1")
os.environ.setdefault("PREFECT_SERVER_ANALYTICS_ENABLED", "false")
os.environ.setdefault("PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY", "false")

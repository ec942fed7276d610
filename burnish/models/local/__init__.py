"""The embedded model: a Hugging Face model on OpenVINO, served on loopback."""

import os
import sys

os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
os.environ.setdefault("TRANSFORMERS_NO_ADVISORY_WARNINGS", "1")
# Importing OpenVINO reports to Intel, unless this module is missing. None makes it so.
sys.modules.setdefault("openvino_telemetry", None)  # type: ignore[arg-type]

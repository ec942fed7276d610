"""A language model as a policy, and its training. It needs torch, transformers and peft alone."""

import os

os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")

"""LLaMA-PPO: tune a local model's weights, in an environment or on labelled rows."""

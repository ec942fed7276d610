"""Quasi-GAN: a sound and a flawed chain of reasoning, a critic of both, and textual gradients."""

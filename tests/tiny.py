"""A tiny language model with random weights, which tests plumbing and arithmetic."""

import re

import pytest

from tests.project import ROOT, WORDS
from tests.scripted import TOPICS

TEMPLATE = "{% for m in messages %} <end> {{ m.content }}{% endfor %}"
CORRIDOR = """
class Corridor:
    def __init__(self, length=3):
        self.length = length

    def reset(self, *, seed):
        self.place, self.goal = 0, ("left", "right")[seed % 2]
        return self.look()

    def look(self):
        return f"{self.place} {self.goal}", {"actions": ["left", "right", "wait"]}

    def step(self, action):
        self.place = self.place + 1 if action == self.goal else 0
        text, info = self.look()
        return text, float(self.place == self.length), self.place == self.length, False, info
"""


def save_tiny(folder, kind="llama"):
    pytest.importorskip("peft", reason="needs the `ppo` extra")
    import torch
    from tokenizers import Tokenizer, models, pre_tokenizers
    from transformers import AutoConfig, AutoModelForCausalLM, PreTrainedTokenizerFast

    text = (ROOT / "burnish/envs/household/house.yaml").read_text() + CORRIDOR
    words = sorted({*re.findall(r"\w+", text), *WORDS, *TOPICS, *TOPICS.values()})
    vocabulary = {word: n for n, word in enumerate(["<unk>", "<end>", *words])}
    inner = Tokenizer(models.WordLevel(vocabulary, "<unk>"))
    inner.pre_tokenizer = pre_tokenizers.Whitespace()
    special = {"unk_token": "<unk>", "eos_token": "<end>", "chat_template": TEMPLATE}
    PreTrainedTokenizerFast(tokenizer_object=inner, **special).save_pretrained(folder)
    size = {"hidden_size": 64, "num_hidden_layers": 3, "num_attention_heads": 2}
    size |= {"intermediate_size": 64, "max_position_embeddings": 512, "initializer_range": 0.1}
    torch.manual_seed(0)
    config = AutoConfig.for_model(kind, vocab_size=len(vocabulary), eos_token_id=1, **size)
    AutoModelForCausalLM.from_config(config).save_pretrained(folder)
    return folder


def ppo(updates, **nodes):
    """So small a model settles on one action everywhere, unless it is kept curious."""
    settings = {
        "begin": {"updates": updates, "depth": 0.7},
        "rollout": {"layouts": 64, "repeats": 2},
        "update": {"rate": 0.003, "epochs": 2, "entropy": 0.3},
    }
    return {
        "use": "ppo",
        "with": {n: settings.get(n, {}) | nodes.get(n, {}) for n in settings | nodes},
    }


def on_tiny(project, **keys):
    save_tiny(project.folder / "tiny")
    project.spec["model"] = {"local": "tiny"}
    return project.task(**keys)


def in_corridor(project, **keys):
    project.write("corridor.py", CORRIDOR)
    del project.spec["data"], project.spec["metric"]
    env = {"use": "corridor:Corridor", "seeds": 150, "steps": 6}
    return project.task(**{"env": env, "prompt": "go"} | keys)

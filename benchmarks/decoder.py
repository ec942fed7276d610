"""The embedded model's forward pass beside that of transformers. It needs `local` and `ppo`.

    python benchmarks/decoder.py [MODEL...]

Each supported architecture is tried with small random weights, and each named model as it is. The
embedded model continues a long chat greedily, and transformers, in float32, rates every choice.
The regret is how far the chosen token's log-probability falls below that of the best token.
"""

import sys
import tempfile
from pathlib import Path
from random import Random

import torch
from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer

from burnish.models.client import message
from burnish.models.local.convert import prepare
from burnish.models.local.engine import Engine

TOKENISER = "HuggingFaceTB/SmolLM2-135M-Instruct"
LLAMA3 = {
    "rope_type": "llama3",
    "rope_theta": 500_000.0,
    "factor": 8.0,
    "low_freq_factor": 1.0,
    "high_freq_factor": 4.0,
    "original_max_position_embeddings": 256,
}
RANDOM = {
    "llama": ("llama", {"num_key_value_heads": 4}),
    "llama3": ("llama", {"rope_parameters": LLAMA3, "tie_word_embeddings": True}),
    "mistral": ("mistral", {}),
    "qwen2": ("qwen2", {}),
    "qwen3": ("qwen3", {"head_dim": 64}),
}
MOST_REGRET = 0.05


def random_model(kind: str, settings: dict[str, object], folder: Path) -> str:
    tokeniser = AutoTokenizer.from_pretrained(TOKENISER)
    shape = {"hidden_size": 128, "intermediate_size": 256, "num_hidden_layers": 2}
    shape |= {"num_attention_heads": 4, "num_key_value_heads": 2, "vocab_size": len(tokeniser)}
    config = AutoConfig.for_model(kind, **shape | settings, max_position_embeddings=4096)
    torch.manual_seed(0)
    model = AutoModelForCausalLM.from_config(config)
    for name, weight in model.named_parameters():
        weight.data.normal_(1.0 if "norm" in name else 0.0, 0.12)
    model.save_pretrained(folder)
    tokeniser.save_pretrained(folder)
    return str(folder)


def compare(name: str) -> tuple[int, float, float]:
    engine = Engine(prepare(name, Path()))
    reference = AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32)
    regrets = []
    for count in (5, 40, 150):
        stock = " ".join(f"Shelf {n} holds {Random(n).randrange(99)}." for n in range(count))
        prompt = engine.encode([message("user", f"{stock}\nRepeat the last five sentences.")])
        chosen, _ = engine.submit(prompt, {"max_tokens": 40, "temperature": 0}).result()
        with torch.no_grad():
            logits = reference(torch.tensor([prompt + chosen])).logits[0, len(prompt) - 1 : -1]
        regrets += (logits.max(1).values - logits[range(len(chosen)), chosen]).tolist()
    engine.close()
    return len(regrets), regrets.count(0) / len(regrets), sum(regrets) / len(regrets)


def main() -> int:
    worst = 0.0
    with tempfile.TemporaryDirectory() as folder:
        models = {name: random_model(*RANDOM[name], Path(folder, name)) for name in RANDOM}
        for name, model in (models | {name: name for name in sys.argv[1:]}).items():
            tokens, same, regret = compare(model)
            print(f"{name}: {same:.1%} of {tokens} tokens the same, mean regret {regret:.4f}")
            worst = max(worst, regret)
    return int(worst > MOST_REGRET)


if __name__ == "__main__":
    sys.exit(main())

"""Build a Llama-family decoder as an OpenVINO model, straight from its safetensors.

The usual exporter traces the model with torch, which costs gigabytes of packages and works only
on some torch releases. These architectures are one short recipe, so it is written out here.
"""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import openvino as ov
import openvino.opset13 as op
from numpy.typing import NDArray

ARCHITECTURES = ("llama", "mistral", "qwen2", "qwen3")
ROTARY_KINDS = ("default", "llama3")

Array = NDArray[np.float32]


def unsupported(config: Mapping[str, Any]) -> str | None:
    """Name what this recipe would compute wrongly for a model, if anything."""
    if config["model_type"] not in ARCHITECTURES:
        return f"its architecture is {config['model_type']}, not one of {', '.join(ARCHITECTURES)}"
    if (kind := config["rope_parameters"]["rope_type"]) not in ROTARY_KINDS:
        return f"it uses {kind} position scaling"
    if config["hidden_act"] != "silu":
        return f"it uses the {config['hidden_act']} activation"
    if config.get("quantization_config"):
        return "its weights are already quantised"
    return None


def context_length(config: Mapping[str, Any]) -> int:
    """Attention here spans the whole text, which is right only within any sliding window."""
    return int(config.get("sliding_window") or config["max_position_embeddings"])


def _frequencies(rope: Mapping[str, Any], width: int) -> Array:
    frequency = rope["rope_theta"] ** -(np.arange(0, width, 2) / width)
    if rope["rope_type"] == "llama3":
        turns = rope["original_max_position_embeddings"] * frequency / (2 * np.pi)
        low, high = rope["low_freq_factor"], rope["high_freq_factor"]
        kept = np.clip((turns - low) / (high - low), 0, 1)
        frequency *= kept + (1 - kept) / rope["factor"]
    return np.asarray(frequency, np.float32)


def _int8(matrix: Array) -> ov.Node:
    """Store a matrix in eight bits, with a scale and a zero point for each row."""
    low = matrix.min(1, keepdims=True).clip(max=0)
    scale = ((matrix.max(1, keepdims=True).clip(min=0) - low) / 255).clip(min=1e-12)
    zero = np.round(-low / scale)
    levels = np.clip(np.round(matrix / scale) + zero, 0, 255)
    stored, offset = (op.convert(op.constant(a.astype(np.uint8)), "f32") for a in (levels, zero))
    return op.multiply(op.subtract(stored, offset), op.constant(scale))


class Decoder:
    """The forward pass, in the stateful form that OpenVINO rewrites to paged attention."""

    def __init__(self, config: Mapping[str, Any], weight: Callable[[str], Array | None]) -> None:
        self.config, self.weight = config, weight
        self.heads, self.groups = config["num_attention_heads"], config["num_key_value_heads"]
        self.width = config.get("head_dim") or config["hidden_size"] // self.heads
        self.inputs = {
            name: op.parameter([-1, -1], np.int64, name=name)
            for name in ("input_ids", "attention_mask", "position_ids")
        } | {"beam_idx": op.parameter([-1], np.int32, name="beam_idx")}
        self.batch = op.gather(op.shape_of(self.inputs["input_ids"]), [0], 0)
        self.stores: list[ov.Node] = []
        frequency = _frequencies(config["rope_parameters"], self.width)
        position = op.unsqueeze(op.convert(self.inputs["position_ids"], "f32"), 2)
        angle = op.multiply(position, np.tile(frequency, 2).reshape(1, 1, -1))
        self.cos, self.sin = op.unsqueeze(op.cos(angle), 1), op.unsqueeze(op.sin(angle), 1)

    def build(self) -> ov.Model:
        embedding = _int8(self._needed("model.embed_tokens.weight"))
        x = op.gather(embedding, self.inputs["input_ids"], 0)
        for index in range(self.config["num_hidden_layers"]):
            at = f"model.layers.{index}."
            x = op.add(x, self._attend(self._norm(x, at + "input_layernorm"), at + "self_attn."))
            x = op.add(x, self._feed(self._norm(x, at + "post_attention_layernorm"), at + "mlp."))
        tied = self.config["tie_word_embeddings"]
        head = embedding if tied else _int8(self._needed("lm_head.weight"))
        logits = op.matmul(self._norm(x, "model.norm"), head, False, True)
        for name, node in (self.inputs | {"logits": logits}).items():
            node.output(0).set_names({name})
        return ov.Model([op.result(logits)], self.stores, list(self.inputs.values()))

    def _needed(self, name: str) -> Array:
        if (found := self.weight(name)) is None:
            raise KeyError(name)
        return found

    def _linear(self, x: ov.Node, name: str) -> ov.Node:
        y = op.matmul(x, _int8(self._needed(name + ".weight")), False, True)
        bias = self.weight(name + ".bias")
        return y if bias is None else op.add(y, bias.reshape(1, 1, -1))

    def _norm(self, x: ov.Node, name: str) -> ov.Node:
        square = op.reduce_mean(op.power(x, np.float32(2)), [-1], keep_dims=True)
        root = op.sqrt(op.add(square, np.float32(self.config["rms_norm_eps"])))
        unit = op.multiply(x, op.divide(np.float32(1), root))
        return op.multiply(op.constant(self._needed(name + ".weight")), unit)

    def _feed(self, x: ov.Node, at: str) -> ov.Node:
        gate = op.swish(self._linear(x, at + "gate_proj"))
        return self._linear(op.multiply(gate, self._linear(x, at + "up_proj")), at + "down_proj")

    def _attend(self, x: ov.Node, at: str) -> ov.Node:
        query = self._rotate(self._heads(x, at + "q", self.heads))
        keys = self._remember(self._rotate(self._heads(x, at + "k", self.groups)), at + "key")
        values = self._remember(self._heads(x, at + "v", self.groups), at + "value")
        mask = op.unsqueeze(op.convert(self.inputs["attention_mask"], "f32"), [1, 2])
        mixed = op.scaled_dot_product_attention(query, keys, values, mask, causal=True)
        joined = op.reshape(op.transpose(mixed, [0, 2, 1, 3]), [0, 0, -1], special_zero=True)
        return self._linear(joined, at + "o_proj")

    def _heads(self, x: ov.Node, name: str, count: int) -> ov.Node:
        y = op.reshape(self._linear(x, name + "_proj"), [0, 0, count, self.width], True)
        if self.weight(name + "_norm.weight") is not None:
            y = self._norm(y, name + "_norm")
        return op.transpose(y, [0, 2, 1, 3])

    def _rotate(self, x: ov.Node) -> ov.Node:
        half = self.width // 2
        first = op.slice(x, [0], [half], [1], [3])
        second = op.slice(x, [half], [np.iinfo(np.int64).max], [1], [3])
        turned = op.concat([op.multiply(second, np.float32(-1)), first], -1)
        return op.add(op.multiply(x, self.cos), op.multiply(turned, self.sin))

    def _remember(self, x: ov.Node, name: str) -> ov.Node:
        """Append to the key-value cache, and repeat each group for the heads that share it."""
        empty = op.concat([self.batch, op.constant([self.groups, 0, self.width])], 0)
        start = op.broadcast(np.float32(0), empty)
        past = op.read_value(start, name, np.float32, [-1, self.groups, -1, self.width])
        x = op.concat([op.gather(past, self.inputs["beam_idx"], 0), x], 2)
        self.stores.append(op.assign(x, name))
        if self.groups == self.heads:
            return x
        share = [1, 1, self.heads // self.groups, 1, 1]
        repeated = op.broadcast(op.unsqueeze(x, 2), share, broadcast_spec="BIDIRECTIONAL")
        return op.reshape(repeated, [0, self.heads, -1, self.width], special_zero=True)

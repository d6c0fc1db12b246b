"""The forward pass of a BERT or RoBERTa encoder in NumPy, so that its weights need no PyTorch."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal, cast

import msgspec
import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

Floats = NDArray[np.float32]

_WORDS = "embeddings.word_embeddings.weight"


class BertConfig(msgspec.Struct):
    """The part of `config.json` that matters. A model of another design does not fit it."""

    model_type: Literal["bert", "roberta", "xlm-roberta", "camembert"]
    num_hidden_layers: int
    num_attention_heads: int
    max_position_embeddings: int
    hidden_act: Literal["gelu", "gelu_new"] = "gelu"
    position_embedding_type: Literal["absolute"] = "absolute"
    layer_norm_eps: float = 1e-12
    pad_token_id: int = 0

    @property
    def first_position(self) -> int:
        return 0 if self.model_type == "bert" else self.pad_token_id + 1


class Bert:
    def __init__(self, config: BertConfig, weights: Path) -> None:
        self._config = config
        self._file = cast(Any, safe_open(weights, framework="numpy"))  # its methods have no types
        listed = self._file.keys()
        names = {name.removeprefix("bert.").removeprefix("roberta."): name for name in listed}
        # Most of a multilingual model is its vocabulary, whose rows are read only when needed.
        self._words = self._file.get_slice(names.pop(_WORDS))
        self._weights: dict[str, Floats] = {
            name: self._file.get_tensor(stored).astype(np.float32, copy=False)
            for name, stored in names.items()
            if name.startswith(("embeddings.", "encoder."))
        }

    def states(self, batch: Sequence[Sequence[int]]) -> list[Floats]:
        """The last layer's state of each token. The texts lie end to end, so none is padded."""
        weights, first = self._weights, self._config.first_position
        rows = [self._words[token : token + 1] for tokens in batch for token in tokens]
        positions = np.concatenate([np.arange(len(tokens)) for tokens in batch]) + first
        x = np.concatenate(rows, dtype=np.float32)
        x += weights["embeddings.position_embeddings.weight"][positions]
        x = self._norm(x + weights["embeddings.token_type_embeddings.weight"][0], "embeddings")
        starts = np.cumsum([len(tokens) for tokens in batch])[:-1]
        for number in range(self._config.num_hidden_layers):
            x = self._layer(x, starts, f"encoder.layer.{number}")
        return np.split(x, starts)

    def _layer(self, x: Floats, starts: NDArray[np.intp], name: str) -> Floats:
        queries, keys, values = (
            np.split(self._linear(x, f"{name}.attention.self.{part}"), starts)
            for part in ("query", "key", "value")
        )
        attended = np.concatenate([*map(self._attend, queries, keys, values)])
        x = x + self._linear(attended, f"{name}.attention.output.dense")
        x = self._norm(x, f"{name}.attention.output")
        inner = _gelu(self._linear(x, f"{name}.intermediate.dense"))
        return self._norm(x + self._linear(inner, f"{name}.output.dense"), f"{name}.output")

    def _attend(self, query: Floats, key: Floats, value: Floats) -> Floats:
        by_head = (len(query), self._config.num_attention_heads, -1)
        q, k, v = (part.reshape(by_head).swapaxes(0, 1) for part in (query, key, value))
        scores = q @ k.swapaxes(1, 2) / math.sqrt(q.shape[2])
        odds = np.exp(scores - scores.max(axis=2, keepdims=True))
        mixed: Floats = odds @ v / odds.sum(axis=2, keepdims=True)
        return mixed.swapaxes(0, 1).reshape(query.shape)

    def _linear(self, x: Floats, name: str) -> Floats:
        return x @ self._weights[f"{name}.weight"].T + self._weights[f"{name}.bias"]

    def _norm(self, x: Floats, name: str) -> Floats:
        scale, shift = (self._weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        spread = np.sqrt(x.var(axis=1, keepdims=True) + self._config.layer_norm_eps)
        normal: Floats = (x - x.mean(axis=1, keepdims=True)) / spread * scale + shift
        return normal


def _gelu(x: Floats) -> Floats:
    """By the usual approximation, since NumPy has no error function."""
    result: Floats = 0.5 * x * (1 + np.tanh(x * (0.7978846 + 0.0356774 * x * x)))
    return result

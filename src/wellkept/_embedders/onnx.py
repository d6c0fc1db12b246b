"""Sentence-embedding models on ONNX Runtime, the default one among them."""

import functools
import json
import os
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numpy.typing import NDArray

from wellkept._core.paths import user_path
from wellkept._embedders.files import LOCAL, model_file, present_file

LOCAL_REPO = "Xenova/all-MiniLM-L6-v2"
_LOCAL_WEIGHTS = ("onnx/model_quantized.onnx",)
_WEIGHTS = ("onnx/model.onnx", "model.onnx", *_LOCAL_WEIGHTS, "model_quantized.onnx")
_MAX_TOKENS = 256
_MAX_CHARS = 8 * _MAX_TOKENS
_BATCH_TOKENS = 512


class OnnxEmbedder:
    def __init__(
        self, source: str, *, name: str | None = None, weights: Sequence[str] = _WEIGHTS
    ) -> None:
        folder = user_path(source)
        # The name is stored, so it must mean the same from any working directory.
        self._source = str(folder.resolve()) if folder.is_dir() else source
        self.name = name or f"onnx:{self._source}"
        self._weights = weights
        self._model: _Model | None = None
        self._load_locks: dict[int, threading.Lock] = {}

    def embed(self, texts: Sequence[str], *, query: bool = False) -> NDArray[np.float32]:
        if self._model is None:
            # A lock for each process: a forked child may inherit one that is held.
            with self._load_locks.setdefault(os.getpid(), threading.Lock()):
                self._model = self._model or _Model(self._source, self._weights)
        return self._model.embed(texts)


@functools.cache
def local_embedder() -> OnnxEmbedder:
    """Every `Memory` in a process shares one copy of the default model."""
    return OnnxEmbedder(LOCAL_REPO, name=LOCAL, weights=_LOCAL_WEIGHTS)


class _Model:
    def __init__(self, source: str, weights: Sequence[str]) -> None:
        tokenizer_file = model_file(source, ["tokenizer.json"])
        weights_file = model_file(source, weights)
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        self._tokenizer = Tokenizer.from_file(str(tokenizer_file)).compile()
        self._truncation = Truncation(_MAX_TOKENS)
        options = onnxruntime.SessionOptions()
        # Cores are filled with whole batches. A session without threads also survives a fork.
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(
            str(weights_file), options, providers=["CPUExecutionProvider"]
        )
        self._inputs = [item.name for item in self._session.get_inputs()]
        outputs = [item.name for item in self._session.get_outputs()]
        self._output = "sentence_embedding" if "sentence_embedding" in outputs else outputs[0]
        self._first_token_only = _pools_by_first_token(source)
        # A quantised model scales its numbers by the whole batch, so a text's vector would depend
        # on its companions. One text a run keeps it reproducible.
        self._batch_tokens = 0 if "quantized" in weights_file.name else _BATCH_TOKENS

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        tokens = [
            self._tokenizer.encode(text[:_MAX_CHARS], padding=None, truncation=self._truncation).ids
            for text in texts
        ]
        order = sorted(range(len(tokens)), key=lambda place: -len(tokens[place]))
        batches = list(self._batches([tokens[place] for place in order]))
        if len(batches) == 1:
            parts = [self._run(batches[0])]
        else:
            with ThreadPoolExecutor(_cores(), "wellkept-embed") as pool:
                parts = list(pool.map(self._run, batches))
        return np.concatenate(parts)[np.argsort(order)]

    def _batches(self, longest_first: list[list[int]]) -> Iterator[list[list[int]]]:
        start = 0
        while start < len(longest_first):
            size = max(1, self._batch_tokens // max(1, len(longest_first[start])))
            yield longest_first[start : start + size]
            start += size

    def _run(self, batch: list[list[int]]) -> NDArray[np.float32]:
        ids = np.zeros((len(batch), len(batch[0])), np.int64)
        mask = np.zeros_like(ids)
        for row, tokens in enumerate(batch):
            ids[row, : len(tokens)] = tokens
            mask[row, : len(tokens)] = 1
        feed = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        [states] = self._session.run([self._output], {name: feed[name] for name in self._inputs})
        if states.ndim == 3 and self._first_token_only:
            states = states[:, 0]
        elif states.ndim == 3:
            states = (states * mask[:, :, None]).sum(axis=1) / mask.sum(axis=1, keepdims=True)
        return np.asarray(states, np.float32)


def _pools_by_first_token(source: str) -> bool:
    """Models say how they pool in the Sentence Transformers layout. The mean is the default."""
    config = present_file(source, ["1_Pooling/config.json"])
    return bool(config and json.loads(config.read_bytes()).get("pooling_mode_cls_token"))


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1

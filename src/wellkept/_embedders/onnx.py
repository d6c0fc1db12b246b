"""Sentence-embedding models on ONNX Runtime, the default one among them."""

import functools
import mmap
import os
import re
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from wellkept._core.forks import no_fork
from wellkept._embedders.files import LOCAL, model_file, present_file
from wellkept._embedders.in_process import InProcessEmbedder, Tokenizer
from wellkept._embedders.recipe import POOLINGS, Recipe
from wellkept.errors import EmbedderError

LOCAL_REPO = "Xenova/all-MiniLM-L6-v2"
_LOCAL_WEIGHTS = ("onnx/model_quantized.onnx",)
_WEIGHTS = ("onnx/model.onnx", "model.onnx", *_LOCAL_WEIGHTS, "model_quantized.onnx")
_TOKENIZER = ("tokenizer.json",)
_BATCH_TOKENS = 512
_INPUTS = ("input_ids", "attention_mask", "token_type_ids", "position_ids")
# In ONNX's protobuf: the key "location" of a tensor's external data, then its value's length.
_LOCATION = re.compile(rb"\n\x08location\x12([\x01-\x7f])")


class OnnxEmbedder(InProcessEmbedder):
    provider = "onnx"
    weights: Sequence[str] = _WEIGHTS  # the first of these files that the model has

    def _load(self) -> "_Model":
        return _Model(self._source, self.weights)


class _LocalEmbedder(OnnxEmbedder):
    weights = _LOCAL_WEIGHTS

    def __init__(self) -> None:
        super().__init__(LOCAL_REPO)
        self.name = LOCAL
        self.follow(Recipe())

    def load_ahead(self) -> None:
        """Start loading on another core, unless that would need a download."""

        def load() -> None:
            with suppress(Exception):  # the first call tries again, and reports it
                if all(present_file(self._source, names) for names in (_TOKENIZER, self.weights)):
                    self._loaded()

        threading.Thread(target=load, name="wellkept-load").start()


@functools.cache
def local_embedder() -> _LocalEmbedder:
    """Every `Memory` in a process shares one copy of the default model."""
    return _LocalEmbedder()


class _Model:
    def __init__(self, source: str, weights: Sequence[str]) -> None:
        tokenizer_file = model_file(source, _TOKENIZER)
        weights_file = model_file(source, weights)
        if weights != _LOCAL_WEIGHTS:
            folder = "onnx/" if weights_file.parent.name == "onnx" else ""
            for name in _external_weights(weights_file):
                model_file(source, [folder + name])
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        import onnxruntime

        self._tokenizer = Tokenizer(tokenizer_file)
        options = onnxruntime.SessionOptions()
        # Cores are filled with whole batches. A session without threads also survives a fork.
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 3
        with no_fork():
            self._session = onnxruntime.InferenceSession(
                str(weights_file), options, providers=["CPUExecutionProvider"]
            )
        self._inputs = {
            item.name: np.int32 if item.type == "tensor(int32)" else np.int64
            for item in self._session.get_inputs()
        }
        if unknown := [name for name in self._inputs if name not in _INPUTS]:
            raise EmbedderError(
                f"The model '{source}' needs the input '{unknown[0]}', which cannot be fed. "
                f"Use an export that takes no more than these: {', '.join(_INPUTS)}."
            )
        outputs = [item.name for item in self._session.get_outputs()]
        self._output = "sentence_embedding" if "sentence_embedding" in outputs else outputs[0]
        # A quantised model scales its numbers by the whole batch, so a text's vector would depend
        # on its companions. One text a run keeps it reproducible.
        self._batch_tokens = 0 if "quantized" in weights_file.name else _BATCH_TOKENS

    def embed(self, texts: Sequence[str], pooling: str) -> NDArray[np.float32]:
        tokens = self._tokenizer.ids(texts)
        order = sorted(range(len(tokens)), key=lambda place: -len(tokens[place]))
        batches = list(self._batches([tokens[place] for place in order]))
        run = functools.partial(self._run, pooling)
        # An executor takes no work once the main thread has ended.
        if len(batches) == 1 or not threading.main_thread().is_alive():
            parts = list(map(run, batches))
        else:
            with ThreadPoolExecutor(_cores(), "wellkept-embed") as pool:
                parts = list(pool.map(run, batches))
        return np.concatenate(parts)[np.argsort(order)]

    def _batches(self, longest_first: list[list[int]]) -> Iterator[list[list[int]]]:
        start = 0
        while start < len(longest_first):
            size = max(1, self._batch_tokens // max(1, len(longest_first[start])))
            yield longest_first[start : start + size]
            start += size

    def _run(self, pooling: str, batch: list[list[int]]) -> NDArray[np.float32]:
        ids = np.zeros((len(batch), len(batch[0])), np.int64)
        mask = np.zeros_like(ids)
        for row, tokens in enumerate(batch):
            ids[row, : len(tokens)] = tokens
            mask[row, : len(tokens)] = 1
        known = dict(zip(_INPUTS, (ids, mask, 0 * ids, np.indices(ids.shape)[1]), strict=True))
        feed = {name: known[name].astype(kind) for name, kind in self._inputs.items()}
        with no_fork():
            [states] = self._session.run([self._output], feed)
        vectors = POOLINGS[pooling](states, mask) if states.ndim == 3 else states
        return np.asarray(vectors, np.float32)


def _external_weights(graph: Path) -> set[str]:
    """The files beside a large model that hold its weights."""
    with graph.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        spans = [(found.end(), found[1][0]) for found in _LOCATION.finditer(data)]
        return {data[start : start + length].decode() for start, length in spans}


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1

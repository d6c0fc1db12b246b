"""Models in the layout of Sentence Transformers, run without that library."""

import os
import threading
from collections.abc import Sequence
from typing import TypeVar

import msgspec
import numpy as np
from numpy.typing import NDArray

from wellkept._core.paths import user_path
from wellkept._embedders.files import model_file
from wellkept.errors import EmbedderError

PROVIDER = "sentence-transformers"
MULTILINGUAL = f"{PROVIDER}:paraphrase-multilingual-MiniLM-L12-v2"

_MAX_TOKENS = 256
_MAX_CHARS = 8 * _MAX_TOKENS
_BATCH = 8
_MODULES = ("Transformer", "Pooling", "Normalize")

_Parsed = TypeVar("_Parsed")


class _Module(msgspec.Struct):
    type: str
    path: str = ""


class _Pooling(msgspec.Struct):
    pooling_mode: str = ""  # newer releases write this in place of the flags
    pooling_mode_mean_tokens: bool = False
    pooling_mode_cls_token: bool = False


class SentenceTransformersEmbedder:
    def __init__(self, source: str) -> None:
        # The name is stored, so each model has one, whatever the working directory.
        if (folder := user_path(source)).is_dir():
            self._source = short = str(folder.resolve())
        else:
            short = source.removeprefix(f"{PROVIDER}/")
            self._source = short if "/" in short else f"{PROVIDER}/{short}"
        self.name = f"{PROVIDER}:{short}"
        self._model: _Model | None = None
        self._load_locks: dict[int, threading.Lock] = {}

    def embed(self, texts: Sequence[str], *, query: bool = False) -> NDArray[np.float32]:
        if self._model is None:
            # A lock for each process: a forked child may inherit one that is held.
            with self._load_locks.setdefault(os.getpid(), threading.Lock()):
                self._model = self._model or _Model(self._source)
        batches = (texts[start : start + _BATCH] for start in range(0, len(texts), _BATCH))
        return np.array([vector for batch in batches for vector in self._model.embed(batch)])


class _Model:
    def __init__(self, source: str) -> None:
        from tokenizers import Tokenizer, Truncation

        from wellkept._embedders.bert import Bert, BertConfig

        # The small files come first, so that a model that cannot run is not downloaded.
        config = _read(source, "config.json", BertConfig)
        self._first_token_only = _pools_by_first_token(source)
        self._tokenizer = Tokenizer.from_file(str(model_file(source, ["tokenizer.json"]))).compile()
        most = min(_MAX_TOKENS, config.max_position_embeddings - config.first_position)
        self._truncation = Truncation(most)
        self._bert = Bert(config, model_file(source, ["model.safetensors"]))

    def embed(self, texts: Sequence[str]) -> list[NDArray[np.float32]]:
        encode, cut = self._tokenizer.encode, self._truncation
        tokens = [encode(text[:_MAX_CHARS], padding=None, truncation=cut).ids for text in texts]
        states = self._bert.states(tokens)
        return [some[0] if self._first_token_only else some.mean(axis=0) for some in states]


def _pools_by_first_token(source: str) -> bool:
    listed = _read(source, "modules.json", list[_Module])
    paths = {module.type.rpartition(".")[2]: module.path for module in listed}
    if "Pooling" not in paths or not paths.keys() <= set(_MODULES):
        raise _unsupported(source, f"its modules are not {', '.join(_MODULES)}")
    pooling = _read(source, f"{paths['Pooling']}/config.json", _Pooling)
    by_first = pooling.pooling_mode_cls_token or pooling.pooling_mode == "cls"
    if by_first == (pooling.pooling_mode_mean_tokens or pooling.pooling_mode == "mean"):
        raise _unsupported(source, "it pools neither by the mean nor by the first token alone")
    return by_first


def _read(source: str, name: str, parsed: type[_Parsed]) -> _Parsed:
    try:
        return msgspec.json.decode(model_file(source, [name]).read_bytes(), type=parsed)
    except msgspec.DecodeError as error:
        raise _unsupported(source, f"its {name} does not fit ({error})") from None


def _unsupported(source: str, cause: str) -> EmbedderError:
    return EmbedderError(
        f"The model '{source}' cannot be run: {cause}. Choose a BERT or RoBERTa model, or name "
        "one that was exported to ONNX with embedder='onnx:NAME'."
    )

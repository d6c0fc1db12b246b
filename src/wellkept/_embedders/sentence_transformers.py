"""Models in the layout of Sentence Transformers, run without that library."""

from collections.abc import Sequence
from typing import TypeVar

import msgspec
import numpy as np
from numpy.typing import NDArray

from wellkept._core.batches import batches
from wellkept._core.forks import no_fork
from wellkept._core.paths import user_path
from wellkept._embedders.files import model_file
from wellkept._embedders.in_process import InProcessEmbedder, Tokenizer
from wellkept._embedders.recipe import POOLINGS
from wellkept.errors import EmbedderError

PROVIDER = "sentence-transformers"  # also the Hub's owner of the models that are named without one
MULTILINGUAL = f"{PROVIDER}:paraphrase-multilingual-MiniLM-L12-v2"

_BATCH = 8
_MODULES = ("Transformer", "Pooling", "Normalize")

_Parsed = TypeVar("_Parsed")


class _Module(msgspec.Struct):
    type: str


class SentenceTransformersEmbedder(InProcessEmbedder):
    provider = PROVIDER

    def __init__(self, source: str) -> None:
        model = source.partition("?")[0]
        has_place = "/" in model or user_path(model).is_dir()
        super().__init__(source if has_place else f"{PROVIDER}/{source}")
        self.name = self.name.replace(f":{PROVIDER}/", ":", 1)

    def _load(self) -> "_Model":
        return _Model(self._source)


class _Model:
    def __init__(self, source: str) -> None:
        from wellkept._embedders.bert import Bert, BertConfig

        # The small files come first, so that a model that cannot run is not downloaded.
        config = _read(source, "config.json", BertConfig)
        for module in _read(source, "modules.json", list[_Module]):
            if module.type.rpartition(".")[2] not in _MODULES:
                raise _unsupported(source, f"it has the module {module.type}")
        positions = config.max_position_embeddings - config.first_position
        self._tokenizer = Tokenizer(model_file(source, ["tokenizer.json"]), positions)
        self._bert = Bert(config, model_file(source, ["model.safetensors"]))

    def embed(self, texts: Sequence[str], pooling: str) -> NDArray[np.float32]:
        vectors = []
        for batch in batches(texts, _BATCH):
            tokens = self._tokenizer.ids(batch)
            with no_fork():
                vectors += [
                    POOLINGS[pooling](states[None], np.ones((1, len(states)), np.int64))
                    for states in self._bert.states(tokens)
                ]
        return np.concatenate(vectors, dtype=np.float32)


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

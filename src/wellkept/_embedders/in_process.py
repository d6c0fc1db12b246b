"""What the embedders share that run a model from its files in this process."""

import os
import threading
from abc import abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar, Protocol
from urllib.parse import parse_qsl, urlencode

import numpy as np
from numpy.typing import NDArray

from wellkept._core.forks import no_fork
from wellkept._core.paths import user_path
from wellkept._embedders.built_in import BuiltInEmbedder, Stage
from wellkept._embedders.files import hub_has_answered
from wellkept._embedders.recipe import POOLINGS, Recipe, read_recipe
from wellkept.errors import InvalidInput

_MAX_TOKENS = 256
_MAX_CHARS = 8 * _MAX_TOKENS


class Tokenizer:
    def __init__(self, file: Path, most_tokens: int = _MAX_TOKENS) -> None:
        import tokenizers

        self._truncation = tokenizers.Truncation(min(most_tokens, _MAX_TOKENS))
        with no_fork():
            self._tokenizer = tokenizers.Tokenizer.from_file(str(file)).compile()

    def ids(self, texts: Sequence[str]) -> list[list[int]]:
        encode, cut = self._tokenizer.encode, self._truncation
        with no_fork():
            return [encode(text[:_MAX_CHARS], padding=None, truncation=cut).ids for text in texts]


class LoadedModel(Protocol):
    def embed(self, texts: Sequence[str], pooling: str) -> NDArray[np.float32]: ...


class InProcessEmbedder(BuiltInEmbedder):
    """`source` is a repository or a folder, perhaps with fields of a `Recipe` as a URL's query."""

    provider: ClassVar[str]

    def __init__(self, source: str) -> None:
        source, self._given = _split_options(source)
        folder = user_path(source)
        # The name is stored, so it must mean the same from any working directory.
        self._source = str(folder.resolve()) if folder.is_dir() else source
        options = f"?{urlencode(sorted(self._given.items()), safe=':')}" if self._given else ""
        self.name = f"{self.provider}:{self._source}{options}"
        self._recipe: Recipe | None = None
        self._model: LoadedModel | None = None
        self._load_locks: dict[int, threading.Lock] = {}
        self._loader = 0  # the thread that loads the model, or did

    @abstractmethod
    def _load(self) -> LoadedModel: ...

    @property
    def never_waits(self) -> bool:
        return self._model is not None and self._recipe is not None

    def stage(self) -> Stage:
        if (has_answered := hub_has_answered.get(self._loader)) is None:
            return "loading"
        return "downloading" if has_answered else None

    def recipe(self) -> Recipe:
        """The one to follow. Unless it was set, it is read from the model's files, once."""
        self._recipe = self._recipe or read_recipe(self._source, self._given)
        return self._recipe

    def follow(self, recipe: Recipe | None) -> None:
        """Use the recipe that a database's vectors were made by. None reads the files again."""
        self._recipe = recipe

    def _loaded(self) -> tuple[LoadedModel, Recipe]:
        # A lock for each process: a forked child may inherit one that is held.
        with self._load_locks.setdefault(os.getpid(), threading.Lock()):
            self._loader = threading.get_ident()
            self._model = self._model or self._load()
            return self._model, self.recipe()

    def embed(self, texts: Sequence[str], *, query: bool = False) -> NDArray[np.float32]:
        model, recipe = self._model, self._recipe
        if model is None or recipe is None:
            model, recipe = self._loaded()
        prefix = recipe.query if query else recipe.document
        return model.embed([prefix + text for text in texts], recipe.pooling)


def _split_options(spec: str) -> tuple[str, dict[str, str]]:
    source, _, options = spec.partition("?")
    if not options or user_path(spec).is_dir():
        return spec, {}
    given = dict(parse_qsl(options, keep_blank_values=True))
    if (
        given.keys() - {"query", "document", "pooling"}
        or given.get("pooling", "mean") not in POOLINGS
    ):
        raise InvalidInput(
            f"An embedder's options are query, document and pooling ({', '.join(POOLINGS)}), "
            "as in 'onnx:REPO?query=query: &document=passage: '."
        )
    return source, given

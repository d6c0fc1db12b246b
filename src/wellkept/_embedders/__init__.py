"""Embedders turn texts into vectors. None of them loads anything until its first call."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from wellkept._embedders.files import LOCAL
from wellkept.errors import EmbedderError, InvalidInput, WellkeptError


class Embedder(Protocol):
    """May be called from several threads at once.

    One that has `never_waits = True` is called on the caller's own thread, with no deadline.
    """

    @property
    def name(self) -> str:
        """Identifies the model. The database records it, so that vectors are never mixed."""

    def embed(self, texts: Sequence[str], *, query: bool = False) -> ArrayLike:
        """Return one row for each text. `query` is true for what is searched with."""


def embedder_named(name: str) -> Embedder | None:
    """Return the built-in embedder that a name stands for, if there is one."""
    from wellkept._embedders.onnx import OnnxEmbedder, local_embedder
    from wellkept._embedders.openai import OpenAIEmbedder
    from wellkept._embedders.sentence_transformers import PROVIDER, SentenceTransformersEmbedder

    provider, _, model = name.partition(":")
    if name == LOCAL:
        return local_embedder()
    if provider == "onnx" and model.strip():
        return OnnxEmbedder(model)
    if provider == PROVIDER and model.strip():
        return SentenceTransformersEmbedder(model)
    if provider == "openai" and model.strip():
        return OpenAIEmbedder(model)
    return None


def resolve_embedder(spec: object) -> Embedder:
    """Turn a name or a user's object into an embedder."""
    if isinstance(spec, str):
        if embedder := embedder_named(spec):
            return embedder
        raise InvalidInput(
            f"Unknown embedder {spec!r}. Use 'auto', 'local', 'openai:NAME', "
            "'sentence-transformers:NAME', 'onnx:REPO_OR_FOLDER', None, or an object with .name "
            "and .embed()."
        )
    name = getattr(spec, "name", None)
    named = isinstance(name, str) and name.strip() and name.isprintable()
    if not named or not callable(getattr(spec, "embed", None)):
        raise InvalidInput(
            "An embedder needs a .name (printable text) and a method .embed(texts, *, query=False)."
        )
    return spec  # type: ignore[return-value]


def unit_vectors(embedder: Embedder, texts: Sequence[str], *, query: bool) -> NDArray[np.float32]:
    """Call an embedder and check its answer. A zero vector stays zero, and is like nothing."""
    try:
        vectors = np.asarray(embedder.embed(list(texts), query=query), dtype=np.float64)
    except WellkeptError as error:
        raise EmbedderError(str(error)) from error
    except Exception as error:
        # Only the type: the message of someone else's error may quote the text.
        raise EmbedderError(
            f"The embedder '{embedder.name}' failed with {type(error).__name__}."
        ) from error
    if vectors.ndim != 2 or len(vectors) != len(texts) or not vectors.shape[1]:
        raise EmbedderError(
            f"The embedder '{embedder.name}' returned the shape {vectors.shape} for "
            f"{len(texts)} texts. It must return one row of numbers for each text."
        )
    if not np.isfinite(vectors).all():
        raise EmbedderError(f"The embedder '{embedder.name}' returned NaN or infinity.")
    lengths = np.sqrt(np.vecdot(vectors, vectors))[:, None]
    return np.asarray(vectors / np.maximum(lengths, 1e-30), np.float32)

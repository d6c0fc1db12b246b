"""Embeddings from OpenAI, or from the compatible server that `OPENAI_BASE_URL` names."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING

from wellkept._core.batches import batches
from wellkept._core.extras import needs_extra
from wellkept._core.forks import no_fork
from wellkept._embedders.built_in import BuiltInEmbedder, Stage
from wellkept.errors import EmbedderError

if TYPE_CHECKING:
    from openai import OpenAI
    from openai.types import Embedding

# A character is at most four tokens, so these keep within the API's limits in any script.
_MAX_CHARS = 2000
_BATCH = 32
_TIMEOUT_SECONDS = 30


class OpenAIEmbedder(BuiltInEmbedder):
    def __init__(self, model: str, client: "OpenAI | None" = None) -> None:
        self.name = f"openai:{model}"
        self._model = model
        self._given_client = client
        self._clients: dict[int, OpenAI] = {}
        self._is_loaded = False

    def stage(self) -> Stage:
        return None if self._is_loaded else "loading"

    def embed(self, texts: Sequence[str], *, query: bool = False) -> list[list[float]]:
        with needs_extra("openai"):
            import openai

        vectors: list[list[float]] = []
        try:
            embeddings = self._client().embeddings  # this imports much of the SDK
            self._is_loaded = True
            for batch in batches(texts, _BATCH):
                cut = [text[:_MAX_CHARS] or " " for text in batch]
                reply = embeddings.create(model=self._model, input=cut, encoding_format="float")
                vectors += _in_order(reply.data)
        except openai.OpenAIError as error:
            raise EmbedderError(
                f"The embedder '{self.name}' failed with {type(error).__name__}. "
                "Check the model's name, OPENAI_API_KEY and OPENAI_BASE_URL."
            ) from None  # the server's message may quote the text or the key
        return vectors

    def _client(self) -> "OpenAI":
        from openai import OpenAI

        if self._given_client:
            return self._given_client
        # A forked child must not share its parent's connections.
        if os.getpid() not in self._clients:
            # Local servers need no key, but the SDK insists on one.
            keyless = "OPENAI_BASE_URL" in os.environ and not os.environ.get("OPENAI_API_KEY")
            with no_fork():  # OpenSSL loads the certificates under its locks
                self._clients[os.getpid()] = OpenAI(
                    api_key="unused" if keyless else None, timeout=_TIMEOUT_SECONDS, max_retries=1
                )
        return self._clients[os.getpid()]


def _in_order(items: "list[Embedding]") -> list[list[float]]:
    """Gemini leaves out an index of 0. Items without one take the free places, in order."""
    indexed = {item.index: item for item in items if item.index is not None}
    others = (item for item in items if item.index is None)
    free = (place for place in range(len(items)) if place not in indexed)
    indexed |= dict(zip(free, others, strict=False))
    return [indexed[place].embedding for place in sorted(indexed)]

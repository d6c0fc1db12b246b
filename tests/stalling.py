"""An embedder that stops answering."""

import threading

from wellkept.testing import HashEmbedder


class StallingEmbedder(HashEmbedder):
    """While `answers` is clear, queries hang; with `documents`, so do all other texts."""

    def __init__(self, *, documents=False):
        super().__init__()
        self.answers, self.stalled, self._documents = threading.Event(), [], documents

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.answers.set()

    def embed(self, texts, *, query=False):
        if (query or self._documents) and not self.answers.is_set():
            self.stalled.append(texts)
            self.answers.wait()
        return super().embed(texts)

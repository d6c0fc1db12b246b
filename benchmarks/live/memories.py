"""wellkept and its peers as a live conversation uses them: add turns, then ask for a context.

A set stores each text under a label, such as its session's number, and reads the context by label.
"""

from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from benchmarks.datasets import Item
from benchmarks.systems import USER, Cosine, LangGraph, Mem0
from wellkept import Memory
from wellkept._core.tokens import estimate_tokens

BUDGET = 1200
_START = datetime(2025, 1, 1, tzinfo=UTC)
_PEER_HITS = 100  # more than the budget has room for

Turn = tuple[str, str]  # a role and a text


@dataclass(frozen=True)
class Shown:
    lines: list[tuple[Hashable, str]]  # in the context's order, each with its source's label
    tokens: int

    def by_label(self) -> dict[Hashable, str]:
        grouped = defaultdict(list)
        for label, line in self.lines:
            grouped[label].append(line)
        return {label: " ".join(lines) for label, lines in grouped.items()}


class LiveWellkept:
    def __init__(self, folder: Path, embedder):
        self.now = _START
        self._memory = Memory(folder / "wellkept.db", embedder=embedder, clock=lambda: self.now)
        self._scope = self._memory.user(USER)
        self._labels = {}

    def add(self, session: str, turns: list[Turn], label: Hashable) -> None:
        messages = [{"role": role, "content": text} for role, text in turns]
        for message in self._scope.session(session).add(messages):
            self._labels[message.id] = label

    def remember(self, text: str, label: Hashable) -> None:
        self._labels[self._scope.remember(text).id] = label

    def discard(self, session: str) -> None:
        self._scope.session(session).delete()

    def context(self, message: str, session: str | None = None) -> Shown:
        self._memory.flush()
        context = self._scope.context(message, budget=BUDGET, session=session)
        lines = []
        for item in context.items:
            sources = [source for source in (item.id, *item.sources) if source in self._labels]
            lines += [(label, item.text) for label in dict.fromkeys(map(self._labels.get, sources))]
        return Shown(lines, context.tokens)

    def close(self) -> None:
        self._memory.close()


class LivePeer:
    """Fills the budget with the best whole messages, each with its date and role.

    The model already has the conversation under way, so that is stored only once it is over.
    """

    def __init__(self, system, folder: Path, embedder):
        self.now = _START
        self._system = system(folder, embedder, [])
        self._stored: list[tuple[Item, Hashable]] = []
        self._waiting: dict[str | None, list[tuple[Item, Hashable]]] = defaultdict(list)

    def add(self, session: str, turns: list[Turn], label: Hashable) -> None:
        items = [Item(text, session, role, at=self.now) for role, text in turns]
        self._waiting[session] += [(item, label) for item in items]

    def remember(self, text: str, label: Hashable) -> None:
        self._store([(Item(text, at=self.now), label)])

    def discard(self, session: str) -> None:
        del self._waiting[session]

    def context(self, message: str, session: str | None = None) -> Shown:
        for ended in [name for name in self._waiting if name != session]:
            self._store(self._waiting.pop(ended))
        lines, used = [], 0
        for place in self._system.search(message, _PEER_HITS):
            item, label = self._stored[place]
            speaker = f" {item.role}" if item.session else ""
            line = f"{item.at.date()}{speaker}: {item.text}\n"
            if used + (tokens := estimate_tokens(line)) <= BUDGET:
                lines.append((label, line))
                used += tokens
        return Shown(lines, used)

    def close(self) -> None:
        self._system.close()

    def _store(self, labelled: list[tuple[Item, Hashable]]) -> None:
        self._system.add([item for item, _ in labelled])
        self._stored += labelled


MEMORIES = {
    "wellkept": LiveWellkept,
    "mem0": partial(LivePeer, Mem0),
    "langgraph": partial(LivePeer, LangGraph),
    "cosine": partial(LivePeer, Cosine),
}

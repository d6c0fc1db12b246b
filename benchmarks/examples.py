"""Runs the ranker's own candidate and signal code over labelled questions, for fitting."""

from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from datetime import UTC, datetime

import numpy as np

from benchmarks.datasets import Case
from wellkept._core.clock import to_micros
from wellkept._core.records import Audience, Record
from wellkept._language.cues import Asks
from wellkept._recall import advice
from wellkept._recall.analysis import analyze
from wellkept._recall.passages import passages
from wellkept._recall.question import Question, read_question
from wellkept._recall.ranker import QueryVector, collect_candidates
from wellkept._recall.relevance import matches_at_all
from wellkept._recall.request import Request
from wellkept._recall.signals import SIGNALS, RankingInput, measure
from wellkept._recall.vector_table import pack
from wellkept._recall.working_set import WorkingSet
from wellkept._storage.entries import Entry

NOW = datetime(2026, 1, 1, tzinfo=UTC)
AUDIENCE = Audience("benchmark", "user", "benchmark")


@dataclass(frozen=True)
class Examples:
    """Arrays by question, then by candidate, padded to one width."""

    values: np.ndarray
    present: np.ndarray
    labels: np.ndarray
    wanted: np.ndarray  # evidence in all, among the candidates or not
    setting: np.ndarray
    fold: np.ndarray

    def where(self, kept: np.ndarray) -> "Examples":
        return Examples(*(getattr(self, field.name)[kept] for field in fields(self)))

    def scores(self, weights: np.ndarray) -> np.ndarray:
        own = weights[self.setting, :, None].astype(np.float32)
        return (self.values @ own)[:, :, 0]

    def hardest(self, weights: np.ndarray, count: int) -> "Examples":
        """Keep the right candidates and the likeliest wrong ones, which makes fitting quick."""
        scores = np.where(self.present, self.scores(weights) + 1000 * self.labels, -np.inf)
        kept = np.arange(len(scores))[:, None], np.argsort(-scores, axis=1)[:, :count]
        cells = {name: getattr(self, name)[kept] for name in ("values", "present", "labels")}
        return replace(self, **cells)

    def recall(self, weights: np.ndarray, k: int) -> np.ndarray:
        best = np.argsort(np.where(self.present, -self.scores(weights), np.inf), axis=1)[:, :k]
        return np.take_along_axis(self.labels, best, axis=1).sum(axis=1) / self.wanted


def working_set(case: Case, embedder) -> WorkingSet:
    """Row n + 1 holds item n."""
    entries, dimensions = [], embedder.embed(["size"]).shape[1] if embedder else 0
    for place, item in enumerate(case.items):
        record = Record(
            id=str(place),
            audience=AUDIENCE,
            kind="message" if item.session else "fact",
            author=None,
            text=item.text,
            data={"role": item.role, "name": item.name},
            valid_from=item.at or NOW,
            recorded_at=NOW,
            updated_at=NOW,
        )
        spans, vectors = passages(item.text), b""
        if embedder and spans:
            vectors = pack(embedder.embed([item.text[start:end] for start, end in spans]), spans)
        place_and_time = (item.session, place, to_micros(record.valid_from), None, None)
        fixed = (place + 1, record.id, record.kind, *place_and_time, record.importance)
        entries.append(Entry(*fixed, *analyze(record), vectors))
    index = WorkingSet(AUDIENCE, "")
    index.apply(entries, dimensions)
    index.settle()
    return index


def rankings(index: WorkingSet, queries: list[str], embedder) -> Iterator[RankingInput | None]:
    for query in queries:
        request = Request(query=query, now=NOW)
        question = read_question(request, [index])
        meaning = embedder and _meaning(question, embedder)
        yield collect_candidates([index], request, question, meaning)


def _meaning(question: Question, embedder) -> QueryVector:
    [vector] = embedder.embed([question.embedded_text])
    if Asks.ADVICE in question.asks:
        common = advice.common_direction(embedder.embed(advice.TYPICAL_REQUESTS))
        vector = advice.subject_of(vector, common)
    return QueryVector(vector)


def examples(cases: list[Case], fold_of: dict[str, int], embedder) -> Examples:
    found, about = [], []
    for case in cases:
        queries = [question.text for question in case.questions]
        asked = rankings(working_set(case, embedder), queries, embedder)
        for question, ranking in zip(case.questions, asked, strict=True):
            values, labels, setting = np.zeros((0, len(SIGNALS))), [], 0
            if ranking:
                kept = matches_at_all(ranking)
                values = measure(ranking).T[kept]
                labels = np.isin(ranking.features.row[kept] - 1, list(question.evidence))
                setting = np.bincount(ranking.features.setting).argmax()
            found.append((values, labels))
            about.append((len(question.evidence), setting, fold_of[case.name]))
    shape = (len(found), max(len(labels) for _, labels in found))
    values = np.zeros((*shape, len(SIGNALS)), np.float32)
    present, labels = np.zeros((2, *shape), bool)
    for place, (own_values, own_labels) in enumerate(found):
        cells = place, slice(len(own_labels))
        values[cells], present[cells], labels[cells] = own_values, True, own_labels
    return Examples(values, present, labels, *np.array(about).T)

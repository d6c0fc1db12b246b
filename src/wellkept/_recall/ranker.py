"""Scores rows by keywords and meaning."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from wellkept._core.records import Audience
from wellkept._recall.arrays import Floats
from wellkept._recall.filters import allowed_rows, existing_rows
from wellkept._recall.passages import Span
from wellkept._recall.question import Question
from wellkept._recall.request import Request
from wellkept._recall.text import term_hash
from wellkept._recall.working_set import WorkingSet


class Scored(NamedTuple):
    audience: Audience
    id: str
    kind: str
    score: float
    relevant: bool
    signals: Mapping[str, float]
    span: Span | None


def rank(
    sets: Sequence[WorkingSet], request: Request, question: Question, vector: Floats | None
) -> list[Scored]:
    hashes = np.array([term_hash(term) for term in question.terms], np.uint64)
    scored = []
    for held in sets:
        columns, kinds = held.columns, list(held.kinds)
        rows = np.flatnonzero(allowed_rows(held, request, existing_rows(held, request)))
        term, row, count = held.postings.find(hashes)
        rarity = np.log((held.size + 1) / (np.bincount(term, minlength=len(hashes)) + 0.5))
        weights = rarity[term] / rarity.sum() * 1.5 * count / (count + 0.5)
        words = np.bincount(row, weights, held.size)
        meaning = np.zeros(held.size)
        if vector is not None and held.vectors:
            near = rows[columns.passages[rows] > 0]
            firsts, counts = columns.first_passage[near], columns.passages[near]
            meaning[near] = held.vectors.nearness(firsts, counts, vector).cosine
        for one in rows[(words[rows] > 0) | (meaning[rows] > 0.12)].tolist():
            signals = {"keywords": 4 * float(words[one]), "meaning": 6 * float(meaning[one])}
            signals["importance"] = float(columns.importance[one]) - 0.5
            score = float(1 / (1 + np.exp(3 - sum(signals.values()))))
            relevant = bool(words[one] > 0.15 or meaning[one] > 0.25) and not question.is_small_talk
            kind = kinds[columns.kind[one]]
            if relevant or not request.relevant_only:
                scored.append(
                    Scored(held.audience, held.ids[one], kind, score, relevant, signals, None)
                )
    scored.sort(key=lambda one: -one.score)
    if request.kind_limits is None:
        return scored[: request.limit]
    room, kept = Counter(request.kind_limits), []
    for item in scored:
        room[item.kind] -= 1
        if room[item.kind] >= 0:
            kept.append(item)
    return kept

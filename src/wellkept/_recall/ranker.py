"""From a question and working sets to the best rows: match, choose, gather, weigh, gate."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from wellkept._core.records import Audience
from wellkept._recall import weights
from wellkept._recall.analysis import MESSAGE
from wellkept._recall.arrays import Floats, Ints
from wellkept._recall.candidates import Candidates
from wellkept._recall.features import gather, joined
from wellkept._recall.filters import allowed_rows, existing_rows
from wellkept._recall.matching import WeightedTerms, match
from wellkept._recall.passages import Span
from wellkept._recall.question import Question
from wellkept._recall.relevance import is_relevant, matches_at_all
from wellkept._recall.request import Request, Room
from wellkept._recall.signals import RankingInput, measure
from wellkept._recall.working_set import WorkingSet

_SPARE_HITS = 3
_FEWEST_HITS = 20  # so that a small context can still say what it left out


class QueryVector(NamedTuple):
    vector: Floats
    floor: float = 0.0  # the cosine that this embedder gives to unrelated texts


class CandidatePool(NamedTuple):
    """The candidates of all audiences."""

    ranking: RankingInput
    terms: WeightedTerms
    source: Ints  # the place of each one's working set


class Scored(NamedTuple):
    audience: Audience
    id: str
    score: float
    relevant: bool
    signals: Mapping[str, float]
    span: Span | None
    closeness: float | None


def collect(
    sets: Sequence[WorkingSet], request: Request, question: Question, meaning: QueryVector | None
) -> CandidatePool | None:
    vector = None if meaning is None else meaning.vector
    existing = [existing_rows(working_set, request) for working_set in sets]
    terms, found = match(question, sets, existing)
    parts, places = [], []
    for place, working_set in enumerate(sets):
        allowed = allowed_rows(working_set, request, existing[place])
        rows = Candidates(working_set, question, terms, found[place], vector).choose(
            request, allowed
        )
        if len(rows):
            parts.append(
                gather(working_set, rows, existing[place], question, terms, found[place], vector)
            )
            places.append(place)
    if not parts:
        return None
    features = joined(parts)
    if meaning and meaning.floor:
        rescaled = np.maximum(features.meaning - meaning.floor, 0) / (1 - meaning.floor)
        features = features._replace(meaning=rescaled)
    source = np.array(places).repeat([len(part.row) for part in parts])
    return CandidatePool(RankingInput(question, features, terms.mean_length), terms, source)


def rank(
    sets: Sequence[WorkingSet], request: Request, question: Question, meaning: QueryVector | None
) -> list[Scored]:
    pool = collect(sets, request, question, meaning)
    if pool is None:
        return []
    ranking, terms, source = pool
    features, has_vectors = ranking.features, meaning is not None
    parts = weights.fitted().parts(measure(ranking, has_vectors), features, has_vectors)
    odds = parts.sum(axis=0)
    found = matches_at_all(ranking, terms)
    messages, records = sum(working_set.messages for working_set in sets), sum(map(len, sets))
    relevant = found & is_relevant(ranking, terms, odds, has_vectors, messages, records - messages)
    # Of equals, the newest comes first.
    order: Ints = np.lexsort((features.row, features.valid_from, odds))[::-1]
    order = order[(relevant if request.relevant_only else found).take(order)]
    order = _within_limits(order, sets, pool, request)
    scores = 1 / (1 + np.exp(-odds.take(order).astype(np.float64)))
    return [
        Scored(
            sets[place].audience,
            sets[place].ids[row],
            score,
            is_wanted,
            signals,
            sets[place].span(passage),
            closeness or None,
        )
        for place, row, score, is_wanted, passage, closeness, signals in zip(
            source.take(order).tolist(),
            features.row.take(order).tolist(),
            scores.tolist(),
            relevant.take(order).tolist(),
            features.passage.take(order).tolist(),
            ranking.meaning.take(order).tolist(),
            weights.explanations(parts.take(order, axis=1)),
            strict=True,
        )
    ]


def _within_limits(
    order: Ints, sets: Sequence[WorkingSet], pool: CandidatePool, request: Request
) -> Ints:
    if request.kind_limits is None:
        return order[: request.limit]
    features, names = pool.ranking.features, list(request.kind_limits)
    source, rows = pool.source.take(order), features.row.take(order)
    kinds = np.empty(len(order), np.intp)
    for place, working_set in enumerate(sets):
        numbers = np.array(
            [names.index(kind) if kind in names else -1 for kind in working_set.kinds]
        )
        here = source == place
        kinds[here] = numbers.take(working_set.columns.kind.take(rows[here]))
    kept = np.zeros(len(order), np.bool_)
    for number in set(kinds.tolist()):
        best = (kinds == number).nonzero()[0][: request.kind_limits[names[number]]]
        if request.room and names[number] == MESSAGE:
            best = best[: _count_to_fill(request.room, features.tokens.take(order.take(best)))]
        kept[best] = True
    return order[kept]


def _count_to_fill(room: Room, tokens: Ints) -> int:
    """How many of these texts it takes to fill the room, and a few in case some go unused."""
    needed = (np.minimum(tokens, room.longest) + room.each).cumsum()
    return max(int(needed.searchsorted(room.total)) + _SPARE_HITS, _FEWEST_HITS)

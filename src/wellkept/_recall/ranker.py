"""From a question and working sets to the best rows: match, choose, gather, weigh, gate."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from wellkept._core.records import Audience, Record
from wellkept._recall import weights
from wellkept._recall.array_candidates import ArrayCandidates
from wellkept._recall.arrays import Floats, Ints
from wellkept._recall.features import OWN, Features, gather_features, join_features
from wellkept._recall.file_hits import are_passages, best_of_each_file
from wellkept._recall.filters import allowed_rows, existing_rows
from wellkept._recall.matching import match_terms
from wellkept._recall.question import Question
from wellkept._recall.relevance import RecordCounts, is_relevant, matches_at_all
from wellkept._recall.request import Ranked, Request, kind_asked_for
from wellkept._recall.signals import RankingInput
from wellkept._recall.working_set import WorkingSet

_TRUST = 0.15  # in the differences between the cosines of a script that the embedder lacks


class QueryVector(NamedTuple):
    vector: Floats
    floor: float = 0.0  # the cosine that this embedder gives to unrelated texts
    is_understood: bool = True  # the embedder knows the query's script


def collect_candidates(
    sets: Sequence[WorkingSet], request: Request, question: Question, meaning: QueryVector | None
) -> RankingInput | None:
    """The candidates of all the sets, if there are any."""
    vector = None if meaning is None else meaning.vector
    existing = [existing_rows(working_set, request) for working_set in sets]
    terms, found = match_terms(question, sets, existing)
    parts = []
    for place, working_set in enumerate(sets):
        allowed = allowed_rows(working_set, request, existing[place])
        source = ArrayCandidates(
            request, question, terms, vector, working_set, found[place], allowed
        )
        if len(rows := source.rows()):
            parts.append(gather_features(source, place, rows, existing[place]))
    if not parts:
        return None
    features = join_features(parts)
    if meaning and meaning.floor:
        rescaled = np.maximum(features.meaning - meaning.floor, 0) / (1 - meaning.floor)
        features = features._replace(meaning=rescaled)
    if meaning and not meaning.is_understood:
        # Its cosines still show which texts are in that script, but keywords rank those better.
        typical = np.median(features.meaning[OWN])
        flattened = typical + _TRUST * (features.meaning - typical)
        in_script = features.meaning > typical / 2
        features = features._replace(meaning=np.where(in_script, flattened, features.meaning))
    return RankingInput(question, terms, features, has_vectors=meaning is not None)


def rank(
    sets: Sequence[WorkingSet], request: Request, question: Question, meaning: QueryVector | None
) -> dict[tuple[Audience, str], Callable[[Record], Ranked]]:
    """The best ids in order, each with the function that makes its record into a hit."""
    ranking = collect_candidates(sets, request, question, meaning)
    if ranking is None:
        return {}
    features, parts = ranking.features, weights.fitted().parts(sets, ranking)
    odds = parts.sum(axis=0)
    found = matches_at_all(ranking)
    messages = sum(working_set.messages for working_set in sets)
    passages = sum(working_set.file_passages for working_set in sets)
    counts = RecordCounts(messages, passages, sum(map(len, sets)) - messages - passages)
    is_passage = are_passages(sets, features)
    relevant = found & is_relevant(ranking, odds, counts, is_passage)
    # Of equals, the newest comes first.
    order: Ints = np.lexsort((features.row, features.valid_from, odds))[::-1]
    order = order[(relevant if request.relevant_only else found).take(order)]
    if passages and not request.by_passage:
        order = best_of_each_file(order, sets, features, is_passage)
    order = _within_limits(order, sets, features, request)
    columns = (features.set_index, features.row, odds, relevant, features.passage, ranking.meaning)
    hits: dict[tuple[Audience, str], Callable[[Record], Ranked]] = {}
    for signals, source, row, log_odds, is_wanted, passage, closeness, keyword_share in zip(
        weights.explanations(parts.take(order, axis=1)),
        *(column.take(order).tolist() for column in (*columns, ranking.keyword_share)),
        strict=True,
    ):
        hits[sets[source].audience, sets[source].ids[row]] = partial(
            Ranked,
            score=1 / (1 + math.exp(-log_odds)),
            relevant=is_wanted,
            signals=signals,
            span=sets[source].span(passage),
            closeness=closeness or None,
            keyword_share=keyword_share,
        )
    return hits


def _within_limits(
    order: Ints, sets: Sequence[WorkingSet], features: Features, request: Request
) -> Ints:
    if request.kind_limits is None:
        return order[: request.limit]
    names = list(request.kind_limits)
    source, rows = features.set_index.take(order), features.row.take(order)
    kinds = np.empty(len(order), np.intp)
    for place, working_set in enumerate(sets):
        held = map(kind_asked_for, working_set.kinds)
        numbers = [names.index(kind) if kind in names else -1 for kind in held]
        here = source == place
        kinds[here] = np.array(numbers).take(working_set.columns.kind.take(rows[here]))
    kept = np.zeros(len(order), np.bool_)
    for number in set(kinds.tolist()):
        best = (kinds == number).nonzero()[0][: request.kind_limits[names[number]]]
        kept[best] = True
    return order[kept]

"""Of facts that say nearly the same and match about equally, the newest comes first.

The vectors of "The budget is 100" and "The budget is 300" differ by chance, which must not decide.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from wellkept._recall.arrays import Floats, Ints
from wellkept._recall.signals import RankingInput
from wellkept._recall.working_set import WorkingSet

_MOST_COMPARED = 24
_LEAST_MUTUAL_COSINE = 0.75
_MOST_COSINE_GAP = 0.08  # between their cosines with the question


def recency_gains(sets: Sequence[WorkingSet], ranking: RankingInput, parts: Floats) -> Floats:
    """What to add to the parts of the log-odds, so that alike facts come newest first."""
    features, gains = ranking.features, np.zeros(parts.shape[1], parts.dtype)
    notes = ranking.is_note.nonzero()[0]
    if len(notes) < 2 or not ranking.has_vectors:
        return gains
    odds = parts.sum(axis=0)
    notes = notes.take((-odds.take(notes)).argsort()[:_MOST_COMPARED])
    for number, working_set in enumerate(sets):
        here, columns = notes[features.set_index.take(notes) == number], working_set.columns
        rows = features.row.take(here)
        is_fact = columns.kind.take(rows) == working_set.kinds.get("fact", -1)
        is_fact &= columns.passages.take(rows) == 1
        if working_set.vectors and np.count_nonzero(is_fact) > 1:
            vectors = working_set.vectors.vectors(columns.first_passage.take(rows[is_fact]))
            for group in _alike(ranking, here[is_fact], vectors):
                newest_first = group[(-features.valid_from.take(group)).argsort(kind="stable")]
                gains[newest_first] = odds.take(group) - odds.take(newest_first)
    return gains


def _alike(ranking: RankingInput, facts: Ints, vectors: Floats) -> Iterator[Ints]:
    """Groups of facts with nearly one meaning, the same importance and the same words asked for."""
    alike = vectors @ vectors.T >= _LEAST_MUTUAL_COSINE
    if np.count_nonzero(alike) <= len(facts):
        return
    cosines, importance = ranking.meaning.take(facts), ranking.features.importance.take(facts)
    has_term = ranking.features.repeats.take(facts, axis=1) > 0
    alike &= np.abs(cosines[:, None] - cosines) <= _MOST_COSINE_GAP
    alike &= importance[:, None] == importance
    alike &= (has_term[:, :, None] == has_term[:, None]).all(axis=0)
    for place in (alike.sum(axis=1) > 1).nonzero()[0]:
        if alike[place, place]:  # else a better fact's group has taken it
            yield facts[alike[place]]
            alike[:, alike[place].copy()] = False

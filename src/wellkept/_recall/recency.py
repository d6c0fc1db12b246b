"""Of facts that say nearly the same and match about equally, the newest comes first.

The vectors of "The budget is 100" and "The budget is 300" differ by chance, which must not decide.
"""

from collections.abc import Sequence

import numpy as np

from wellkept._recall.arrays import Floats, Ints
from wellkept._recall.features import NOTE
from wellkept._recall.signals import RankingInput
from wellkept._recall.working_set import WorkingSet

_MOST_COMPARED = 32
_LEAST_MUTUAL_COSINE = 0.75
_MOST_COSINE_GAP = 0.08  # between their cosines with the question


def recency_gains(sets: Sequence[WorkingSet], ranking: RankingInput, odds: Floats) -> Floats:
    """What to add to the log-odds so that alike facts take each other's places, newest first."""
    features, gains = ranking.features, np.zeros_like(odds)
    notes = (features.setting == NOTE).nonzero()[0]
    if len(notes) < 2 or not ranking.has_vectors:
        return gains
    facts, vectors = _best_facts(sets, ranking, notes[(-odds.take(notes)).argsort()])
    if len(facts) < 2:
        return gains
    cosines, importance = ranking.meaning.take(facts), features.importance.take(facts)
    has_term = features.repeats.take(facts, axis=1) > 0
    alike = np.einsum("ik,jk->ij", vectors, vectors) >= _LEAST_MUTUAL_COSINE
    alike &= np.abs(cosines[:, None] - cosines) <= _MOST_COSINE_GAP
    alike &= importance[:, None] == importance
    alike &= (has_term[:, :, None] == has_term[:, None]).all(axis=0)
    for place in (alike.sum(axis=1) > 1).nonzero()[0]:
        if alike[place, place]:  # else a better fact's group has taken it
            group = facts[alike[place]]
            alike[:, alike[place].copy()] = False
            newest_first = group[(-features.valid_from.take(group)).argsort(kind="stable")]
            gains[newest_first] = odds.take(group) - odds.take(newest_first)
    return gains


def _best_facts(
    sets: Sequence[WorkingSet], ranking: RankingInput, best_first: Ints
) -> tuple[Ints, Floats]:
    """Those of the first candidates that are facts of one passage, with their vectors."""
    places, vectors = [], []
    for number, working_set in enumerate(sets):
        if working_set.vectors is not None:
            best, columns = best_first[:_MOST_COMPARED], working_set.columns
            here = (ranking.features.source.take(best) == number).nonzero()[0]
            rows = ranking.features.row.take(best.take(here))
            is_fact = columns.kind.take(rows) == working_set.kinds.get("fact", -1)
            is_fact &= columns.passages.take(rows) == 1
            places += here[is_fact].tolist()
            vectors += list(working_set.vectors.vectors(columns.first_passage.take(rows[is_fact])))
    order = np.argsort(places)
    return best_first.take(np.sort(np.array(places, np.intp))), np.array(vectors)[order]

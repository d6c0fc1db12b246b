"""Finds a question's terms, their relatives and their likely spellings in working sets."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wellkept._language.cues import IDENTIFIER
from wellkept._language.text import spelling_variants, stems, term_hash
from wellkept._recall.arrays import Floats, Hashes, Ints, Mask, largest
from wellkept._recall.lexicon import Lookup, lexicon
from wellkept._recall.postings import Matches
from wellkept._recall.question import FRAMING_TERMS, Question
from wellkept._recall.working_set import WorkingSet

_MAX_TERMS = 24
_PRIOR_TEXTS = 40  # imagined texts of ordinary English, which steady the rarities of a small memory
_ABSENT_WEIGHT = 0.7
_FRAMING_WEIGHT = 0.3
MAX_RELATED_POSTINGS = 250  # a relative that is in more records says too little for its cost
_MAX_RESPELT = 2


class WeightedTerms(NamedTuple):
    """A question's terms, weighed over everything that the reader can see."""

    hashes: Hashes
    lookup: Lookup
    weights: Floats  # by rarity and emphasis
    is_name: Mask
    identifier_weights: Floats  # for one such as an order number: 1 / the records that have it
    recognised: float  # the share of terms that are English or in the memory
    mean_length: float


class TermMatches(NamedTuple):
    """Where the terms, and those of `Lookup.related`, are in one working set."""

    exact: Matches
    related: Matches


def match_terms(
    question: Question, sets: Sequence[WorkingSet], existing: Sequence[Mask]
) -> tuple[WeightedTerms, list[TermMatches]]:
    asked = _rarest(question.terms, question, sets)
    asked += _rarest([*question.terms_before], question, sets)
    hashes = _hashes(asked)
    lookup = lexicon().look_up(hashes)
    exact, counts = _find(hashes, sets, existing)
    if respelt := _respell(asked, ~lookup.known & (counts == 0), question, sets):
        hashes[list(respelt)] = list(respelt.values())
        lookup = lexicon().look_up(hashes)
        exact, counts = _find(hashes, sets, existing)
    size = max(sum(map(len, sets)), 1)
    rarity = np.log((size + _PRIOR_TEXTS + 1) / (counts + _PRIOR_TEXTS * lookup.share + 0.5))
    is_identifier = np.array(
        [term in question.code_names or bool(IDENTIFIER.match(term)) for term in asked], np.bool_
    )
    foreign = np.array([not term.isascii() for term in asked], np.bool_)
    terms = WeightedTerms(
        hashes=hashes,
        lookup=lookup,
        weights=rarity * _emphasis(asked, question) * np.where(counts, 1, _ABSENT_WEIGHT),
        is_name=np.array([term in question.name_terms for term in asked], np.bool_),
        identifier_weights=is_identifier / np.maximum(counts, 1),
        recognised=np.count_nonzero(lookup.known | (counts > 0) | foreign) / max(len(asked), 1),
        mean_length=max(sum(working_set.total_length for working_set in sets) / size, 1),
    )
    found = []
    for working_set, rows, matches in zip(sets, existing, exact, strict=True):
        at_most = MAX_RELATED_POSTINGS - working_set.unloaded_counts(lookup.related)
        related = working_set.postings.find(lookup.related, at_most)
        found.append(TermMatches(matches, related.among(rows)))
    return terms, found


def _hashes(terms: Sequence[str]) -> Hashes:
    return np.array([term_hash(term) for term in terms], np.uint64)


def _emphasis(terms: Sequence[str], question: Question) -> list[float]:
    before = question.terms_before
    return [_FRAMING_WEIGHT if term in FRAMING_TERMS else before.get(term, 1) for term in terms]


def _find(
    hashes: Hashes, sets: Sequence[WorkingSet], existing: Sequence[Mask]
) -> tuple[list[Matches], Ints]:
    exact, counts = [], np.zeros(len(hashes), np.intp)
    for working_set, rows in zip(sets, existing, strict=True):
        exact.append(matches := working_set.postings.find(hashes).among(rows))
        counts += np.bincount(matches.term, minlength=len(hashes))
        counts += working_set.unloaded_counts(hashes)
    return exact, counts


def _record_counts(hashes: Hashes, sets: Sequence[WorkingSet]) -> Ints:
    """About how many records have each term. It is cheap, and counts dead rows too."""
    loaded = sum(working_set.postings.counts(hashes) for working_set in sets)
    return np.asarray(loaded + sum(working_set.unloaded_counts(hashes) for working_set in sets))


def _rarest(terms: list[str], question: Question, sets: Sequence[WorkingSet]) -> list[str]:
    if len(terms) <= _MAX_TERMS:
        return terms
    counts = _record_counts(_hashes(terms), sets)
    worth = (counts > 0) / (counts + 1) * _emphasis(terms, question)
    return [terms[place] for place in np.sort(largest(worth, _MAX_TERMS))]


def _respell(
    terms: list[str], unknown: Mask, question: Question, sets: Sequence[WorkingSet]
) -> dict[int, int]:
    """Map terms that are neither English nor in the memory to stored ones that are a typo away."""
    respelt: dict[int, int] = {}
    for place in unknown.nonzero()[0][:_MAX_RESPELT].tolist():
        word = dict(zip(stems(question.words), question.words, strict=True)).get(terms[place], "")
        if variants := spelling_variants(word):
            hashes = _hashes(stems(variants))
            # Only ordinary words: two names that differ by a letter are two people.
            counts = _record_counts(hashes, sets) * lexicon().look_up(hashes).known
            if counts.any():
                respelt[place] = int(hashes[counts.argmax()])
    return respelt

"""Finds a question's terms, their relatives and their likely spellings in working sets."""

import re
import string
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wellkept._language.text import stems, term_hash
from wellkept._recall.arrays import Floats, Ints, Mask, largest
from wellkept._recall.lexicon import Hashes, lexicon
from wellkept._recall.postings import Matches
from wellkept._recall.question import Question
from wellkept._recall.working_set import WorkingSet

MAX_TERMS = 24
_PRIOR_TEXTS = 40  # of ordinary English, which steady the rarities of a small memory
_ABSENT_EMPHASIS = 0.7
MAX_RELATED_POSTINGS = 250  # a relative that is in more records says too little for its cost
_MAX_RESPELT = 2
_IDENTIFIER = re.compile(r"(?!(?:19|20)\d\d$|\d+(?:st|nd|rd|th|am|pm)$)(?=.*\d).{4,}")


class WeightedTerms(NamedTuple):
    """A question's terms, weighed over everything that the reader can see."""

    weights: Floats  # by rarity and emphasis
    is_name: Mask
    identifier_weights: (
        Floats  # for an identifier such as an order number: 1 / the records that have it
    )
    recognised: float  # the share of terms that are English or in the memory
    mean_length: float


class TermMatches(NamedTuple):
    """Where the terms are in one working set."""

    exact: Matches
    related: Matches
    strength: Floats  # of each related match


def match(
    question: Question, sets: Sequence[WorkingSet], existing: Sequence[Mask]
) -> tuple[WeightedTerms, list[TermMatches]]:
    names = _rarest(list(question.emphasis), question, sets)
    hashes = term_hashes(names)
    lookup = lexicon().look_up(hashes)
    exact, counts = _find(hashes, sets, existing)
    if respelt := _respell(names, ~lookup.known & (counts == 0), question, sets):
        hashes[list(respelt)] = list(respelt.values())
        lookup = lexicon().look_up(hashes)
        exact, counts = _find(hashes, sets, existing)
    size = max(sum(map(len, sets)), 1)
    rarity = np.log((size + _PRIOR_TEXTS + 1) / (counts + _PRIOR_TEXTS * lookup.share + 0.5))
    emphasis = [question.emphasis[name] for name in names]
    is_identifier = np.array([bool(_IDENTIFIER.match(name)) for name in names], np.bool_)
    foreign = np.array([not name.isascii() for name in names], np.bool_)
    terms = WeightedTerms(
        weights=rarity * emphasis * np.where(counts, 1, _ABSENT_EMPHASIS),
        is_name=np.array([name in question.name_terms for name in names], np.bool_),
        identifier_weights=is_identifier / np.maximum(counts, 1),
        recognised=np.count_nonzero(lookup.known | (counts > 0) | foreign) / max(len(names), 1),
        mean_length=max(sum(working_set.total_length for working_set in sets) / size, 1),
    )
    found = []
    for working_set, rows, own in zip(sets, existing, exact, strict=True):
        place, row, repeats = _among(
            working_set.postings.find(lookup.related, MAX_RELATED_POSTINGS), rows
        )
        related = Matches(lookup.related_to[place], row, repeats)
        found.append(TermMatches(own, related, lookup.strength[place]))
    return terms, found


def term_hashes(terms: Sequence[str]) -> Hashes:
    return np.array([term_hash(term) for term in terms], np.uint64)


def _among(matches: Matches, rows: Mask) -> Matches:
    if np.count_nonzero(rows) == len(rows) - 1:  # all but the blank one
        return matches
    kept = rows.take(matches.row)
    return Matches(*(part[kept] for part in matches))


def _find(
    hashes: Hashes, sets: Sequence[WorkingSet], existing: Sequence[Mask]
) -> tuple[list[Matches], Ints]:
    exact = [_among(s.postings.find(hashes), rows) for s, rows in zip(sets, existing, strict=True)]
    counts = np.zeros(len(hashes), np.intp)
    for matches in exact:
        counts += np.bincount(matches.term, minlength=len(hashes))
    return exact, counts


def _record_counts(hashes: Hashes, sets: Sequence[WorkingSet]) -> Ints:
    """About how many records have each term. It is cheap, and counts dead rows too."""
    return np.asarray(sum(working_set.postings.counts(hashes) for working_set in sets))


def _rarest(names: list[str], question: Question, sets: Sequence[WorkingSet]) -> list[str]:
    if len(names) <= MAX_TERMS:
        return names
    spread = _record_counts(term_hashes(names), sets)
    worth = np.array([question.emphasis[name] for name in names]) * (spread > 0) / (spread + 1)
    return [names[place] for place in np.sort(largest(worth, MAX_TERMS))]


def _respell(
    names: list[str], unknown: Mask, question: Question, sets: Sequence[WorkingSet]
) -> dict[int, int]:
    """Map terms that are neither English nor in the memory to stored ones that are a slip away."""
    respelt: dict[int, int] = {}
    if not (places := unknown.nonzero()[0].tolist()):
        return respelt
    word_of = dict(zip(stems(question.words), question.words, strict=True))
    for place in places[:_MAX_RESPELT]:
        word = word_of.get(names[place], "")
        if 6 <= len(word) <= 16 and word.isascii() and word.isalpha():
            hashes = term_hashes(stems(spelling_variants(word)))
            # Only ordinary words: two names that differ by a letter are two people.
            spread = _record_counts(hashes, sets) * lexicon().look_up(hashes).known
            if spread.any():
                respelt[place] = int(hashes[spread.argmax()])
    return respelt


def spelling_variants(word: str) -> list[str]:
    """The word with a letter added, dropped or swapped with the next. The first stays."""
    cuts = [(word[:at], word[at:]) for at in range(1, len(word))]
    return [
        *(head + tail[1:] for head, tail in cuts),
        *(head + tail[1:2] + tail[0] + tail[2:] for head, tail in cuts),
        *(head + letter + tail for head, tail in cuts for letter in string.ascii_lowercase),
    ]

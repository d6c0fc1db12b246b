"""The part of a large audience that one search needs, fetched from its mirror."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

import numpy as np

from wellkept._core.clock import to_micros
from wellkept._core.kinds import SEARCHABLE_KINDS
from wellkept._language.cues import Asks
from wellkept._language.text import stems, term_hash
from wellkept._recall.analysis import MESSAGE, TERM, TRAITS, day_number, label_hash
from wellkept._recall.arrays import Floats
from wellkept._recall.features import REACH
from wellkept._recall.filters import wants_kind
from wellkept._recall.lexicon import Hashes, lexicon
from wellkept._recall.matching import (
    MAX_RELATED_POSTINGS,
    MAX_TERMS,
    spelling_variants,
    term_hashes,
)
from wellkept._recall.pgvector.upkeep import session_digest
from wellkept._recall.question import Question
from wellkept._recall.request import Request
from wellkept._recall.working_set import WorkingSet
from wellkept._storage.entries import Entry
from wellkept._storage.postgres import mirror_search
from wellkept._storage.postgres.mirror import Mirror
from wellkept._storage.postgres.mirror_search import Group, QueryTerms

_SPARE_SEEDS = 40
_BEFORE, _AFTER = 1, 2  # the messages around a match that may themselves be the answer
_NEARBY_DAYS = 3
_NEVER_VALID = -(2**62)


class MirrorSample(WorkingSet):
    """To the ranker it is the whole audience: it has the whole one's size and rarities.

    It starts with the entries that the mirror still lacks, and lasts for one search.
    """

    def __init__(self, mirror: Mirror, tail: list[Entry], dimensions: int) -> None:
        super().__init__(mirror.audience, mirror.epoch)
        self._dimensions = dimensions
        self._unfetched = mirror.records
        self._tail = tail
        self._number_speakers(mirror_search.speakers(mirror))
        self.apply(tail, dimensions)

    def __len__(self) -> int:
        return super().__len__() + self._unfetched

    def fetch(
        self, mirror: Mirror, request: Request, question: Question, vector: Floats | None
    ) -> None:
        weights, counts = _weigh_terms(mirror, question)
        query = QueryTerms(
            weights=weights,
            counts=counts,
            mean_length=max(mirror.length / max(mirror.records, 1), 1),
            vector=vector,
            speakers=sorted(question.everyone_named),
            assistant=0.0 if question.asks & (Asks.OF_ASSISTANT | Asks.RECAP) else -0.2,
            days=_days(request, question),
        )
        seeds = mirror_search.best(mirror, list(_groups(request, question)), query)
        newest = {
            (session_digest(entry.parent), entry.position)
            for entry in self._tail
            if entry.kind == MESSAGE and entry.parent is not None
        }
        near = mirror_search.around(mirror, seeds, newest, REACH + _AFTER)
        candidates = seeds.union(serial for serial, steps in near if -_BEFORE <= steps <= _AFTER)
        wanted = seeds.union(serial for serial, steps in near if steps >= -_BEFORE - REACH)
        # The rest only lend their words to a neighbour. Their own neighbours are not here.
        fetched = [
            entry if entry.serial in candidates else entry._replace(valid_to=_NEVER_VALID)
            for entry in mirror_search.entries(mirror, wanted - {one.serial for one in self._tail})
        ]
        length, messages = self.total_length + mirror.length, self.messages + mirror.messages
        self.apply(fetched, self._dimensions)
        if model := next(iter(fetched or self._tail), None):
            self.apply([_placeholder_entry(model, counts, fetched)], 0)
            self.pending.discard(self.size - 1)
        self.total_length, self.messages = length, messages
        self._unfetched = max(mirror.records - len(fetched) - bool(model), 0)


def _placeholder_entry(model: Entry, counts: Mapping[int, int], fetched: list[Entry]) -> Entry:
    """A row that is never a candidate, and has each term once for every unfetched row with it."""
    hashes = np.array(sorted(counts), np.int32)
    here = np.frombuffer(b"".join(entry.terms for entry in fetched), TERM)["hash"].astype(np.int32)
    here.sort()
    present = here.searchsorted(hashes, "right") - here.searchsorted(hashes)
    absent = np.maximum(np.array([counts[one] for one in hashes.tolist()], np.intp) - present, 0)
    terms = np.ones(absent.sum(), TERM)
    terms["hash"] = hashes.repeat(absent).astype(np.uint32)
    return model._replace(
        serial=0,
        id="",
        parent=None,
        valid_to=_NEVER_VALID,
        expires_at=None,
        terms=terms.tobytes(),
        traits=model.traits[: TRAITS.itemsize],
    )


def _signed(hashes: Hashes | Iterable[int]) -> list[int]:
    """As PostgreSQL's integers hold them."""
    numbers: list[int] = np.fromiter(hashes, np.uint32).astype(np.int32).tolist()
    return numbers


def _weigh_terms(mirror: Mirror, question: Question) -> tuple[dict[int, float], dict[int, int]]:
    """The terms to look for with their weights, and how many records have each that matters."""
    emphasis = {
        term_hash(term): weight * (0.1 if term in question.name_terms else 1)
        for term, weight in question.emphasis.items()
    }
    said = list(dict.fromkeys(word for word in question.words if word.isascii() and word.isalpha()))
    for word, known in zip(said, lexicon().look_up(term_hashes(stems(said))).known, strict=True):
        if not known and 6 <= len(word) <= 16 and len(emphasis) <= MAX_TERMS:
            variants = term_hashes(stems(spelling_variants(word)))
            emphasis = (
                dict.fromkeys(variants[lexicon().look_up(variants).known].tolist(), 1.0) | emphasis
            )
    lookup = lexicon().look_up(np.fromiter(emphasis, np.uint64))
    own, related = _signed(emphasis), _signed(lookup.related)
    counts = mirror_search.term_counts(mirror, {*own, *related})
    found = np.array([counts.get(term, 0) for term in own])
    worth = np.log((mirror.records + 1) / (found + 0.5)) * [*emphasis.values()] * (found > 0)
    worth[np.argsort(-worth)[MAX_TERMS:]] = 0
    worth /= max(worth.sum(), 1e-9)
    weights = {
        term: float(worth[place] * strength / 3)
        for term, place, strength in zip(related, lookup.related_to, lookup.strength, strict=True)
        if counts.get(term, 0) <= MAX_RELATED_POSTINGS
    }
    weights.update(zip(own, worth.tolist(), strict=True))
    return {term: one for term, one in weights.items() if one > 0 and term in counts}, counts


def _groups(request: Request, question: Question) -> Iterator[Group]:
    """Messages are picked apart from other kinds, and so are the rows of the days asked about."""
    kinds = [kind for kind in SEARCHABLE_KINDS if wants_kind(request, kind)]
    if request.kind_limits is None:
        apart = ([k for k in kinds if k == MESSAGE], [k for k in kinds if k != MESSAGE])
        limits = [(some, request.limit) for some in apart if some]
    else:
        limits = [([kind], request.kind_limits[kind]) for kind in kinds]
    moment, days = request.as_of or request.now, _days(request, question)
    for some, limit in limits:
        # The sender's clock may run ahead of ours.
        begun = None if some == [MESSAGE] and not request.as_of else moment
        until = min(filter(None, (begun, request.until)), default=None)
        group = Group(
            kinds=some,
            count=limit + _SPARE_SEEDS,
            now=to_micros(request.now),
            valid_at=to_micros(moment),
            since=to_micros(request.since) if request.since else None,
            until=to_micros(until) if until else None,
            session=None if request.session is None else session_digest(request.session),
            labels=_signed(map(label_hash, request.labels)),
            exclude_ids=request.exclude_ids,
        )
        yield group
        if days:
            yield replace(group, days=[(a - _NEARBY_DAYS, b + _NEARBY_DAYS) for a, b in days])


def _days(request: Request, question: Question) -> list[tuple[int, int]]:
    days = []
    for _, period, any_year in question.dates:
        this_year = request.now.year - period.first.year
        for years in range(this_year - 10, this_year + 2) if any_year else (0,):
            shift = round(years * 365.25)
            first, last = day_number(period.first) + shift, day_number(period.last) + shift
            days.append((first, last))
    return days

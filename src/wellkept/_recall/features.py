"""All that the signals may look at, gathered for the candidates into plain arrays."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wellkept._language.cues import Trait
from wellkept._recall.analysis import NO_DAY
from wellkept._recall.array_candidates import ArrayCandidates
from wellkept._recall.arrays import Floats, Ints, Mask
from wellkept._recall.matching import TermMatches, WeightedTerms
from wellkept._recall.postings import MAX_ROWS
from wellkept._recall.question import FAR, Question
from wellkept._recall.working_set import NOWHERE, WorkingSet

REACH = 4  # messages on either side
SELF = REACH

# The rows of `Features.meaning`.
OWN, PROMPT, REPLY, LEAD_IN = range(4)

# What surrounds a record. Each has its own weights.
SETTINGS = ("people", "assistant", "note")
PEOPLE, ASSISTANT, NOTE = range(3)

_NOT_USER = Trait.ASSISTANT.value | Trait.TOOL.value
# Added to the rows around a candidate, it makes the nearest the largest.
_NEARNESS = (REACH - abs(np.arange(-REACH, REACH + 1)))[:, None] * (MAX_ROWS + 1)


class Features(NamedTuple):
    """The last axis of every array runs over the candidates."""

    set_index: Ints  # the place of its working set among those searched
    row: Ints
    setting: Ints
    weights: Floats  # [term]: they add up to 1
    repeats: Floats  # [term]: how often the record has it
    window: Floats  # [term, place]: its best match, from 0 to 1, in each message around
    prompt_words: Floats  # [term]: the same, in the other party's message before
    names_person: Mask  # its text names a speaker whom the question names
    identifier_match: Floats
    meaning: Floats  # [OWN, PROMPT, REPLY, LEAD_IN]; the lead-in is the speaker's previous message
    passage: Ints  # the closest in meaning, or -1
    flags: Ints
    prompt_flags: Ints
    length: Floats
    you_share: Floats
    opens_session: Mask
    session: Ints  # numbered across audiences; a note is a session of its own
    first_named: Mask  # its speaker is the first that the question names
    named: Mask
    days_from_said: Ints  # days from the question's dates to when it was said
    days_from_mentioned: Ints  # and to the day that it mentions
    importance: Floats
    valid_from: Ints


def gather_features(source: ArrayCandidates, place: int, rows: Ints, existing: Mask) -> Features:
    working_set, question, terms = source.working_set, source.question, source.terms
    columns, each = working_set.columns, np.arange(len(rows))
    around = _surroundings(working_set, rows, existing)
    flags, speakers = columns.flags.take(around), columns.speaker.take(around)
    not_user = (flags & _NOT_USER).astype(np.bool_)
    compared = _compared_rows(around, 2 * speakers + not_user)
    # Small numbers for the rows in use, and 0 for the rest. Of a row's several, one sticks.
    slots, size = np.zeros(working_set.size, np.int32), around.size + 1
    slots[around.ravel()] = np.arange(1, size, dtype=np.int32)
    slots[NOWHERE] = 0
    around_slots, compared_slots = slots.take(around), slots.take(compared)
    repeats, strength = _term_tables(slots, size, terms, source.found)
    own_repeats = repeats.take(around_slots[SELF], axis=1).astype(np.float32)
    has_term = own_repeats > 0
    is_note = columns.kind.take(rows) != 0
    # A speaker's name is a word like any other in a note, but not in their own messages.
    both = np.array([terms.weights * ~terms.is_name, terms.weights], np.float32).T
    weights = (both / np.maximum(both.sum(axis=0), 1e-9)).take(is_note, axis=1)
    meaning, passage = _meanings(working_set, compared, compared_slots, size, source.vector)
    if source.vector is not None and working_set.pending:
        waiting = columns.passages.take(rows) < 0
        meaning[OWN, waiting] = 0.6 * (weights * has_term).sum(axis=0)[waiting]
    days_from_said, days_from_mentioned = _dates(working_set, rows, question)
    first_named = named = source.named.take(speakers[SELF])
    if len(question.speakers) > 1:
        first_named = working_set.among_speakers(question.speakers[0]).take(speakers[SELF])
    session = columns.parent.take(rows)
    return Features(
        set_index=np.full(len(rows), place),
        row=rows,
        setting=np.where(is_note, NOTE, not_user.any(axis=0) * ASSISTANT),
        weights=weights,
        repeats=own_repeats,
        window=strength.take(around_slots, axis=1),
        prompt_words=strength.take(compared_slots[PROMPT], axis=1),
        names_person=np.logical_or.reduce(has_term[terms.is_name]),
        identifier_match=_identifier_match(terms, has_term),
        meaning=meaning,
        passage=passage,
        flags=flags[SELF],
        prompt_flags=columns.flags.take(compared[PROMPT]),
        length=columns.length.take(rows),
        you_share=columns.you_percent.take(rows) / 100,
        opens_session=~is_note & (around[SELF - 1] == NOWHERE),
        session=np.where(is_note | (session == 0), len(working_set.parents) + each, session),
        first_named=first_named,
        named=named,
        days_from_said=days_from_said,
        days_from_mentioned=days_from_mentioned,
        importance=columns.importance.take(rows),
        valid_from=columns.valid_from.take(rows),
    )


def join_features(parts: Sequence[Features]) -> Features:
    if len(parts) == 1:
        return parts[0]
    apart = [part._replace(session=part.session * len(parts) + n) for n, part in enumerate(parts)]
    return Features._make(np.concatenate(arrays, axis=-1) for arrays in zip(*apart, strict=True))


def _surroundings(working_set: WorkingSet, rows: Ints, existing: Mask) -> Ints:
    columns, around = working_set.columns, np.empty((2 * REACH + 1, len(rows)), np.intp)
    around[SELF] = before = after = rows
    for step in range(1, REACH + 1):
        around[SELF - step] = before = columns.before.take(before)
        around[SELF + step] = after = columns.after.take(after)
    around *= existing.take(around)
    return around


def _compared_rows(around: Ints, voices: Ints) -> Ints:
    """The rows of `Features.meaning`. Go by speaker, as people often send several in a row."""
    nearness = (around + _NEARNESS) * (around != NOWHERE)
    others = nearness * (voices != voices[SELF])
    own_before = nearness[:SELF] - others[:SELF]
    nearest = [np.maximum.reduce(side) for side in (others[:SELF], others[SELF:], own_before)]
    compared: Ints = np.array([around[SELF], *nearest]) & MAX_ROWS
    return compared


def _identifier_match(terms: WeightedTerms, has_term: Mask) -> Floats:
    if not np.count_nonzero(terms.identifier_weights):
        return np.zeros(has_term.shape[1])
    match: Floats = np.minimum(np.einsum("i,ij->j", terms.identifier_weights, has_term), 1)
    return match


def _term_tables(
    slots: Ints, size: int, terms: WeightedTerms, found: TermMatches
) -> tuple[Ints, Floats]:
    shape = len(terms.weights), size
    repeats, strength = np.zeros(shape, np.uint8), np.zeros(shape, np.float32)
    slot = slots.take(found.related.row)
    used = slot.nonzero()[0]
    related = found.related.term.take(used)
    cells = terms.lookup.related_to.take(related) * size + slot.take(used)
    np.maximum.at(strength.ravel(), cells, terms.lookup.strength.take(related).astype(np.float32))
    cells = found.exact.term * size + slots.take(found.exact.row)
    repeats.ravel()[cells], strength.ravel()[cells] = found.exact.repeats, 1
    strength[:, NOWHERE] = 0  # the rows that are not in use wrote there
    return repeats, strength


def _meanings(
    working_set: WorkingSet, compared: Ints, slots: Ints, size: int, vector: Floats | None
) -> tuple[Floats, Ints]:
    """The cosines of the compared rows, each worked out once, and the candidates' passages."""
    cosines, passages = np.zeros(size, np.float32), np.full(size, -1)
    if vector is not None and working_set.vectors is not None:
        columns, row_in_slot = working_set.columns, np.zeros(size, np.intp)
        row_in_slot[slots] = compared
        all_counts = columns.passages.take(row_in_slot)
        places = (all_counts > 0).nonzero()[0]
        counts = all_counts.take(places).astype(np.intp)
        firsts = columns.first_passage.take(row_in_slot.take(places))
        cosines[places], passages[places] = working_set.vectors.nearness(firsts, counts, vector)
    return cosines.take(slots), passages.take(slots[OWN])


def _dates(working_set: WorkingSet, rows: Ints, question: Question) -> tuple[Ints, Ints]:
    far = np.full(len(rows), FAR)
    if not question.dates:
        return far, far
    day = working_set.day_said(rows, question.utc_offset)
    first, last = (
        working_set.columns.mentioned_first[rows],
        working_set.columns.mentioned_last[rows],
    )
    # "Last year" says too little about any one day.
    longest = max(31, *((period.last - period.first).days for _, period, _ in question.dates))
    tells = (first != NO_DAY) & (last - first <= longest)
    return (
        question.days_apart(day, day) if question.looks_back else far,
        np.where(tells, question.days_apart(first, last), FAR),
    )

"""Finding, when a statement is written, the statements that it changes or that change it."""

from collections.abc import Collection, Mapping

import numpy as np

from wellkept._recall.arrays import Floats, Ints, Mask, largest
from wellkept._statements.changes import (
    PARTIAL,
    change_probabilities,
    change_weights,
    is_partial,
    pair_features,
)
from wellkept._statements.instructions import only_narrows, overrules
from wellkept._statements.labels import COLUMN, LASTING, SINGLE_VALUED, SLOTS
from wellkept._statements.statement import (
    CERTAIN,
    LINKS_KEPT,
    NAME,
    Flag,
    StatementArray,
    are_among,
    has_label,
)
from wellkept._statements.table import NO_VECTOR, UNNAMED, StatementTable

_WORTH_KEEPING = 0.03

_ANOTHER_NAME = 0.7  # as likely as the network finds it of two such sentences
_OVERRULED = 0.6
_UNMARKED = 0.75  # enough to show the change, but not to mark the old statement
_CAN_CHANGE = 0.25  # how likely a statement must be to last
_SHORT_HISTORY = 400  # sentences
_ROUGHLY_NEAR = 64
_BY_MEANING = 12
_BY_TERMS = 10
_BY_SLOT = 8
_COMMON_TERM = 400  # statements; a term that more have tells nothing
_SENTENCES_BACK = 4


def link_statements(
    table: StatementTable, first_row: int, sources: Mapping[str, Collection[str]]
) -> None:
    """Give links to the rows from `first_row` on, which have none yet.

    `sources` has the ids of the messages that each new fact came from. It changes none of them.
    """
    rows = first_row + np.flatnonzero(table.sources["informative"][first_row : table.size])
    if not len(rows):
        return
    vectors = table.unit_vectors(rows)
    previous = [_previous(table, row) for row in rows.tolist()]
    found = list(map(_candidates, [table] * len(rows), rows.tolist(), vectors, previous))
    for place, row in enumerate(rows.tolist()):
        if said := [other for id in sources.get(table.ids[row], ()) for other in table.rows_of(id)]:
            found[place] = np.setdiff1d(found[place], said)
    counts = [len(others) for others in found]
    own, others = rows.repeat(counts), np.concatenate(found)
    cosines = np.concatenate(list(map(table.cosines, found, vectors)))
    is_later = _is_later(table, own, others)
    earlier, later = np.where(is_later, others, own), np.where(is_later, own, others)
    is_next = others == np.array(previous).repeat(counts)
    probabilities = _probabilities(table, earlier, later, cosines, is_next)
    old, new = table.statements[earlier], table.statements[later]
    probabilities = np.maximum(probabilities, _OVERRULED * overrules(old, new))
    is_learned = np.array([bool(sources.get(table.ids[row])) for row in rows.tolist()])
    if is_learned.any():  # a learned fact never announces a change, as a sentence would
        names_another = is_learned.repeat(counts) & is_later & _names_another(old, new)
        probabilities = np.maximum(probabilities, _ANOTHER_NAME * names_another)
    # A pair of two new rows is the later one's to keep.
    probabilities *= (is_later | (others < first_row)) & _can_change(table, earlier)
    probabilities *= np.minimum(2 * _lasting(table, earlier), 1)
    partial = is_partial(old, new) | only_narrows(old, new)
    for row, end, count in zip(rows.tolist(), np.cumsum(counts).tolist(), counts, strict=True):
        part = slice(end - count, end)
        # A sentence mostly changes one thing, so the likeliest takes from the rest.
        best = probabilities[part].max(where=is_later[part], initial=_WORTH_KEEPING)
        shared = np.where(is_later[part], probabilities[part] ** 2 / best, probabilities[part])
        _keep_best(
            table, row, others[part], np.minimum(shared, np.where(partial[part], PARTIAL, 1))
        )
    table.link(rows)


def _previous(table: StatementTable, row: int) -> int:
    """The statement that the user made just before in the same conversation, or -1."""
    session, before = int(table.sources["session"][row]), row
    for _ in range(_SENTENCES_BACK):
        if (found := table.row_before(session, table.in_order(before))) is None:
            break
        if table.sources["informative"][before := found]:
            return before
    return -1


def _candidates(table: StatementTable, row: int, vector: Floats, previous: int) -> Ints:
    statement = table.statements[row]
    near = table.nearest(vector if vector.any() else None, _ROUGHLY_NEAR)
    near = near[_can_change(table, near)]
    near = near[largest(table.cosines(near, vector), _BY_MEANING)]

    has_term = statement["terms"] > 0
    matches = table.postings.find(statement["terms"][has_term].astype(np.uint64), _COMMON_TERM)
    sharing, place = np.unique(matches.row, return_inverse=True)
    rarity = np.bincount(place, statement["rarity"][has_term][matches.term])
    # Of those that share the same words, the newest.
    sharing = sharing[
        largest((rarity + sharing / table.size) * _can_change(table, sharing), _BY_TERMS)
    ]

    slot = SLOTS.start + int(statement["labels"][SLOTS].argmax())
    in_slot = table.newest_with_labels([slot], _BY_SLOT + 1)

    found = np.unique(np.concatenate([near, sharing, in_slot, [previous]]))
    found = found[(found >= 0) & (found != row)]
    sources, speaker = table.sources[found], table.sources["speaker"][row]
    # Who an unnamed speaker is, is settled when the links are read.
    same_speaker = (sources["speaker"] == speaker) | (sources["speaker"] == UNNAMED)
    return np.compress(sources["alive"] & (same_speaker | (speaker == UNNAMED)), found)


def _names_another(old: StatementArray, new: StatementArray) -> Mask:
    """Both give the user one thing that has a single value, such as a home, by different names."""
    both = np.minimum(old["labels"], new["labels"]) / CERTAIN
    names = [np.where(some["term_types"] & NAME, some["terms"], 0) for some in (old, new)]
    fills_a_slot = both[:, SINGLE_VALUED].max(axis=1) > 0.9
    fills_a_slot &= both[:, COLUMN["about=self"]] > 0.7
    names_differ = names[0].any(axis=1) & names[1].any(axis=1) & ~are_among(*names).any(axis=1)
    found: Mask = fills_a_slot & names_differ
    return found & ~Flag.NEGATED.is_set(old) & ~Flag.NEGATED.is_set(new)


def _lasting(table: StatementTable, rows: Ints) -> Floats:
    lasting: Floats = table.statements["labels"][rows[:, None], LASTING].sum(axis=1) / CERTAIN
    return lasting


def _can_change(table: StatementTable, rows: Ints) -> Mask:
    return _lasting(table, rows) >= _CAN_CHANGE


def _is_later(table: StatementTable, rows: Ints, others: Ints) -> Mask:
    """As `StatementTable.in_order` has it."""
    own, other = table.sources.take(rows), table.sources.take(others)
    is_later = rows > others
    for field in ("serial", "said_at"):
        is_later = np.where(own[field] == other[field], is_later, own[field] > other[field])
    return is_later


def _probabilities(
    table: StatementTable, earlier: Ints, later: Ints, cosines: Floats, is_next: Mask
) -> Floats:
    old, new = table.statements[earlier], table.statements[later]
    features = pair_features(old, new, cosines, is_next)
    passages = table.sources["passage"]
    both_have_vectors = (passages[earlier] != NO_VECTOR) & (passages[later] != NO_VECTOR)
    probabilities = np.zeros(len(earlier), np.float32)
    for with_vectors in (True, False):
        if (part := both_have_vectors == with_vectors).any():
            probabilities[part] = change_probabilities(change_weights(with_vectors), features[part])
    # The longer the history, the more of its pairs look like a change by chance.
    odds_against = (1 - probabilities) * max(len(table.ids) / _SHORT_HISTORY, 1) ** 0.5
    says_the_same = (old["terms"] == new["terms"]).all(axis=1) & (old["flags"] == new["flags"])
    says_the_same &= has_label(new, "change=none")
    probabilities = np.where(says_the_same, 0, probabilities / (probabilities + odds_against))
    # A new dentist looks much like a new doctor, and one can have both.
    both = np.minimum(old["labels"], new["labels"])
    may_have_both = (both[:, COLUMN["kind=fact"]] > CERTAIN / 2) & ~is_next
    may_have_both &= both[:, SINGLE_VALUED].max(axis=1) < CERTAIN / 2
    return np.where(may_have_both, np.minimum(probabilities, _UNMARKED), probabilities)


def _keep_best(table: StatementTable, row: int, others: Ints, probabilities: Floats) -> None:
    kept = largest(probabilities, LINKS_KEPT)
    kept = kept[probabilities[kept] >= _WORTH_KEEPING]
    links = table.statements["links"][row, : len(kept)]
    links["serial"] = table.sources["serial"][others[kept]]
    links["checksum"] = table.statements["checksum"][others[kept]]
    links["probability"] = np.rint(probabilities[kept] * CERTAIN)

"""When a person's correction contradicts an extracted learning. No model is asked."""

from collections.abc import Sequence
from typing import Any

from wellkept._core.payloads import replace
from wellkept._core.records import Record
from wellkept._language.negation import negations
from wellkept._language.text import stems, terms
from wellkept._language.word_lists import RULE_FILLERS
from wellkept._runtime.access import Access
from wellkept._runtime.writer import Writer
from wellkept._stores.corrections.correction import CORRECTION, flattened, own_input
from wellkept._stores.corrections.recalling import still_standing
from wellkept._stores.learnings.learning import LEARNING
from wellkept._stores.mentions import Mentions, tokens
from wellkept._stores.timeline import revised

_FILLER = frozenset(stems(RULE_FILLERS))
_READ_CHARS = 4000


def rejection_labels(original: object) -> list[str]:
    """Labels by which a learning that names the wrong value can find this correction."""
    value = tokens(flattened(original)[:_READ_CHARS])
    return [_rejects(max(value, key=len))] if value else []


def contradicts(access: Access, correction: Record, learning: str) -> bool:
    """The learning affirms the rejected value, not the right one, and is on the same subject."""
    payload, mentions = CORRECTION.read(correction), Mentions(learning)
    wrong, right = flattened(payload.original), flattened(payload.corrected)
    if mentions.position([wrong]) is None or negations(learning) - negations(wrong):
        return False
    # With `Net 30` corrected to `Net`, a learning that says `Net 30` holds both.
    if mentions.position([right]) is not None and Mentions(wrong).position([right]) is None:
        return False
    # The input counts only for its author. For anyone else, the result would reveal some of it.
    about = [correction.state, payload.entity_key, payload.reason, own_input(access, correction)]
    subject = set(terms(flattened(about)[:_READ_CHARS]))
    rest = set(terms(learning[:_READ_CHARS])) - set(terms(wrong)) - _FILLER
    shared = len(rest & subject) / len(rest) if rest else 0
    names_entity = mentions.position(payload.entity_names) is not None
    return shared > 1 / 2 or (names_entity and shared >= 1 / 3)


def retire_contradicted(access: Access, writer: Writer, correction: Record) -> None:
    """Close the author's own extracted learnings that a new correction contradicts."""
    for learning in writer.find("learning", state="extraction", valid_at=writer.now):
        if contradicts(access, correction, learning.text):
            data = replace(LEARNING.read(learning), overruled_by=correction.id)
            writer.update(learning, **revised(writer, learning, data, valid_to=writer.now))


def overruled(access: Access, records: Sequence[Record]) -> dict[str, str]:
    """The extracted learnings among these that a readable correction contradicts, with its id.

    A teammate cannot write to this user's records, so their corrections take effect on reading.
    """
    labels = {
        learning.id: set(map(_rejects, tokens(learning.text[:_READ_CHARS])))
        for learning in records
        if learning.kind == LEARNING.name
        and learning.state == "extraction"
        and not learning.valid_to
    }
    if not labels or not access.runtime.enabled("corrections"):
        return {}
    corrections = access.find("correction", label=sorted(set().union(*labels.values())))
    return {
        learning.id: correction.id
        for learning in records
        for correction in corrections
        if labels.get(learning.id, set()).intersection(correction.labels)
        and contradicts(access, correction, learning.text)
    }


def search_standing(
    access: Access, query: str, visibility: object = None, **request: Any
) -> list[Record]:
    """Searches again until none of the best is a lesson that a later correction has overruled."""
    hidden: frozenset[str] = frozenset()
    while True:
        hits = access.search(query, visibility, exclude_ids=hidden, **request)
        records = [hit.record for hit in hits]
        corrections = [record for record in records if record.kind == CORRECTION.name]
        latest = zip(corrections, still_standing(access, corrections), strict=True)
        more = {old.id for old, new in latest if old.id != new.id}
        more.update(overruled(access, records))
        if not more:
            return records
        hidden |= more


def _rejects(token: str) -> str:
    return f"rejects:{token}"

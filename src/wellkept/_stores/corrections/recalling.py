"""Which corrections bear on an input: those of the same entity, then those of a similar input."""

from collections.abc import Iterable, Sequence
from functools import cache

from wellkept._core.records import Record
from wellkept._language.meaning import meaning, names_and_numbers
from wellkept._language.text import fingerprint, normalised, stems
from wellkept._language.word_lists import TIME_WORDS
from wellkept._runtime.access import Access
from wellkept._stores.corrections.correction import CORRECTION, is_by_person, origin_label
from wellkept._stores.entities.entity import ENTITY
from wellkept._stores.entities.finding import mentioned
from wellkept._stores.mentions import Mentions
from wellkept._stores.paging import newest_first

_CANDIDATES = 200
_LATEST = newest_first("recorded_at", _CANDIDATES)
_READ_CHARS = 4000
_TIME_TERMS = frozenset(stems(TIME_WORDS))  # "March" has a capital, and names nobody


def of_named_entities(access: Access, text: str) -> list[Record]:
    """Corrections whose entity the text names, also by one of the user's aliases; latest first."""
    if access.first("correction") is None:
        return []
    entities = mentioned(access, text) if access.runtime.enabled("entities") else []
    names = (name for entity in entities for name in ENTITY.read(entity).names)
    readings = [Mentions(wording) for wording in (text, *names)]
    wanted = list(dict.fromkeys(label for reading in readings for label in reading.labels()))
    found = access.find("correction", label=wanted, **_LATEST)

    def is_named(record: Record) -> bool:
        names = CORRECTION.read(record).entity_names
        return any(reading.position(names) is not None for reading in readings)

    return list(filter(is_named, found))


def recall(
    access: Access, text: str, entity_key: str | None, most: int, *, relevant_only: bool
) -> list[Record]:
    # Each origin is ranked alone, so that a model's corrections cannot crowd out a person's.
    similar = [
        hit.record
        for label in (origin_label("person"), origin_label("model"))
        for hit in access.search(
            text,
            kinds=frozenset({"correction"}),
            labels=(label,),
            limit=max(most, _CANDIDATES // 4),
            relevant_only=relevant_only,
        )
    ]
    same = of_named_entities(access, text)
    if entity_key is not None:
        parent = fingerprint(entity_key)
        same[:0] = access.find("correction", parent=parent, order="recorded_at", descending=True)
    return in_order(same, similar)[:most]


def in_order(same_entity: Sequence[Record], similar: Iterable[Record]) -> list[Record]:
    """People's before models', and those that fit both ways first. No text comes twice."""
    alike = {record.id: record for record in similar}
    distinct: dict[str, Record] = {}
    both_first = sorted(same_entity, key=lambda record: record.id not in alike)
    for record in (*both_first, *alike.values()):
        distinct.setdefault(record.text, record)
    return sorted(distinct.values(), key=lambda record: not is_by_person(record))


def still_standing(access: Access, corrections: Iterable[Record]) -> list[Record]:
    """Each correction, or in its place the latest one of the same field of the same thing.

    A model's correction is unconfirmed, so it never takes the place of a person's.
    """

    @cache
    def latest_first(entity: str | None, field: str | None) -> list[Record]:
        return access.find("correction", parent=entity, state=field, **_LATEST)

    def latest(record: Record) -> Record:
        subject = _subject(record)
        for other in latest_first(record.parent, None if record.parent else record.state):
            if _subject(other) == subject and (is_by_person(other) or not is_by_person(record)):
                return other
        return record

    return [latest(record) for record in corrections]


def _subject(correction: Record) -> tuple[object, ...]:
    """Without an entity, it is the input. Two people's inputs are private, so never compared."""
    field = normalised(correction.state)
    return field, correction.parent or (correction.author, normalised(correction.hidden_text))


def is_for_another_entity(correction: Record, text: str) -> bool:
    """For a correction whose key the text does not name: whether the text is about someone else."""
    keys = CORRECTION.read(correction).entity_names
    if not keys:
        return False
    text, given = text[:_READ_CHARS], correction.hidden_text[:_READ_CHARS]
    asked, known = set(meaning(text)), set(meaning(f"{correction.text} {given}"))
    if asked <= known:
        return False
    if Mentions(given).position(keys) is not None:  # a text about that entity would name it too
        return True
    # A key such as `vendor:17` is in no text, so the names in the input stand for it.
    if names := _names(given):
        return names.isdisjoint(asked)
    return bool(_names(text) - known)


def _names(text: str) -> set[str]:
    return set(filter(str.isalpha, names_and_numbers(text))) - _TIME_TERMS

"""Corrections, learnings and decisions. A person's correction goes before any learning."""

from collections.abc import Iterator

from wellkept._context.candidates import ContextCandidate, candidate_for
from wellkept._context.section import Section, SectionRequest
from wellkept._core.records import Record
from wellkept._stores.corrections import recalling
from wellkept._stores.corrections.correction import is_by_person
from wellkept._stores.corrections.overruling import overruled
from wellkept._stores.decisions import DECISION, DECISION_OUTCOME, decisions_of, outcomes_of
from wellkept._stores.links import KIND as LINK
from wellkept._stores.links import LINKED_KINDS, linked

_CORRECTIONS = 5
_CORRECTION_HITS = 20  # several may say the same
_LEARNINGS = 5
_DECISIONS = 3
_OUTCOMES = 2  # the latest of each decision
_DECISION_WEIGHT = 0.5
_LINKED = 3
_LINKED_WEIGHT = 0.05


def correction_note(record: Record) -> str:
    return "" if is_by_person(record) else "recorded by a model"


def learning_note(record: Record) -> str:
    # The line itself names every other visibility.
    private = "user, " if record.audience.visibility == "user" else ""
    return f"{private}origin: {record.state}"


def decision_note(record: Record) -> str:
    confidence = DECISION.read(record).confidence if record.kind == DECISION.name else None
    return "" if confidence is None else f"confidence {confidence:.2g}"


def _corrections(request: SectionRequest) -> Iterator[ContextCandidate]:
    hits = {hit.record.id: hit for hit in request.relevant.get("correction", ())}
    access, message = request.access, request.message
    named = recalling.of_named_entities(access, message)
    similar = (
        hit.record
        for hit in hits.values()
        if hit.record in named or not recalling.is_for_another_entity(hit.record, message)
    )
    same = recalling.still_standing(access, named)
    chosen = recalling.in_order(same, recalling.still_standing(access, similar))[:_CORRECTIONS]
    for place, record in enumerate(chosen, start=1):
        # Learnings rank from 1 to `_LEARNINGS`.
        rank = place / (_CORRECTIONS + 1) if is_by_person(record) else _LEARNINGS + place
        reason = "the message names its entity" if record in same else "a similar input"
        hit = hits.get(record.id)
        yield candidate_for(record, reason, rank, hit=hit, note=correction_note(record))


def _learnings(request: SectionRequest) -> Iterator[ContextCandidate]:
    hits = request.relevant.get("learning", ())
    hidden = overruled(request.access, [hit.record for hit in hits])
    for place, hit in enumerate((hit for hit in hits if hit.record.id not in hidden), start=1):
        yield candidate_for(hit.record, "relevant", place, hit=hit, note=learning_note(hit.record))


def _decisions(request: SectionRequest) -> Iterator[ContextCandidate]:
    found = [
        *request.relevant.get("decision", ()),
        *request.relevant.get(DECISION_OUTCOME.name, ()),
    ]
    hits = {hit.record.id: hit for hit in sorted(found, key=lambda hit: -hit.score)}
    decisions = decisions_of(request.access, [hit.record for hit in hits.values()])[:_DECISIONS]
    outcomes = outcomes_of(request.access, decisions)
    for place, record in enumerate(decisions, start=1):
        rank, hit = place / _DECISION_WEIGHT, hits.get(record.id)
        reason = "relevant" if hit else "its outcome is relevant"
        yield candidate_for(record, reason, rank, hit=hit, note=decision_note(record))
        for number, outcome in enumerate(outcomes[record.id]):
            hit = hits.get(outcome.id)
            if hit or number >= len(outcomes[record.id]) - _OUTCOMES:
                yield candidate_for(outcome, "an outcome of a relevant decision", rank, hit=hit)


def _linked(request: SectionRequest) -> Iterator[ContextCandidate]:
    """What consolidation linked to the best hits. It ranks after nearly all else."""
    hits = [request.relevant.get(kind, ()) for kind in LINKED_KINDS]
    found = {hit.record.id for of_kind in hits for hit in of_kind}
    best = [hit.record.id for of_kind in hits for hit in of_kind[:_LINKED]]
    others = linked(request.access, best)
    records = [record for record, _ in others if record.id not in found]
    hidden = overruled(request.access, records)
    shown = [record for record in records if record.id not in hidden][:_LINKED]
    for place, record in enumerate(shown, start=1):
        note = learning_note(record) if record.kind == "learning" else ""
        rank = place / _LINKED_WEIGHT
        yield candidate_for(record, "linked to a relevant record", rank, note=note)


CORRECTIONS = Section(
    title="Corrections",
    position=200,
    needs_kinds=("correction",),
    candidates=_corrections,
    search_limits=lambda _: {"correction": _CORRECTION_HITS},
)
LEARNINGS = Section(
    title="Learnings",
    position=250,
    needs_kinds=("learning",),
    candidates=_learnings,
    search_limits=lambda _: {"learning": _LEARNINGS},
)
DECISIONS = Section(
    title="Decisions",
    position=300,
    needs_kinds=("decision",),
    candidates=_decisions,
    search_limits=lambda _: {"decision": _DECISIONS, DECISION_OUTCOME.name: _DECISIONS},
)
RELATED = Section(title="Related", position=350, needs_kinds=(LINK,), candidates=_linked)

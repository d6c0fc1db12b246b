"""The part of the core that fills itself: the user's standing statements, in their own words."""

from collections.abc import Sequence
from dataclasses import replace

from wellkept._context.candidates import (
    MAY_CHANGE,
    ContextCandidate,
    Sentences,
    TitledCandidate,
    candidate_for,
    sentence_candidate,
)
from wellkept._context.learned_changes import later_changes
from wellkept._context.learned_clauses import split_off_facts
from wellkept._context.learned_repeats import without_repeats
from wellkept._context.reader import ContextReader
from wellkept._core.records import Record
from wellkept._language.coverage import includes
from wellkept._statements.changes import DOUBTFUL
from wellkept._statements.standing import Group, Standing
from wellkept._stores.facts.fact import FACT, IDENTITY
from wellkept._stores.learned import LearnedFrom, is_learned
from wellkept._stores.statements import GROUP_KEY, with_records

CORE_TITLE = "About the user"
INSTRUCTIONS_TITLE = "How to answer them"
PROJECT_TITLE = "Rules of this project"

_TITLES = {"instruction": INSTRUCTIONS_TITLE, "project": PROJECT_TITLE}
_REASONS: dict[Group, str] = {
    "identity": "the user said who they are",
    "constraint": "a limit that the user stated",
    "instruction": "a standing instruction",
    "project": "a rule of this project",
}


def core_title(fact: Record) -> str:
    """A statement's correction stands where the statement stood."""
    return _TITLES.get(str(FACT.read(fact).metadata.get(GROUP_KEY)), CORE_TITLE)


def facts_and_statements(
    reader: ContextReader, facts: Sequence[Record], standing: Sequence[Standing]
) -> tuple[list[Record], list[TitledCandidate]]:
    """Those of the core's facts that stay in it, and what follows them, with section titles.

    A learned fact leaves as a statement would, if a later statement changes it.
    """
    wanted, learned = reader.wanted, reader.learned
    unpinned = [fact for fact in facts if not FACT.read(fact).pinned]
    changes = later_changes(reader, unpinned)
    holding = [fact for fact in facts if not (fact.id in changes and changes[fact.id].is_over)]
    kept = without_repeats(holding)
    kept = [fact for fact in holding if fact in kept or fact not in unpinned]

    found = [
        (CORE_TITLE, replace(candidate, may_change=[fact.id, *FACT.read(fact).sources]))
        for fact in facts
        if (change := changes.get(fact.id))
        if not change.is_over and change.probability >= DOUBTFUL
        for candidate in change.candidates(wanted, in_core=True)
    ]
    for statement in with_records(reader.access, standing, learned):
        if statement.is_dismissed or not wanted.admits(statement.message):
            continue
        reason = _REASONS[statement.group]
        candidate = sentence_candidate(statement.message, statement.sentence, reason, in_core=True)
        candidate.changes = [
            sentence_candidate(later, sentence, MAY_CHANGE, in_core=True)
            for later, sentence in statement.changes
            if wanted.admits(later)
        ]
        found.append((_TITLES.get(statement.group, CORE_TITLE), candidate))
    learned.load(candidate.id for _, candidate in found)
    lines = [(title, line) for title, old in found for line in _with_facts(reader, old, kept)]
    # A statement that says all of an identity fact, and more, takes its place.
    narrower = {line: _includes(line, learned) for _, line in lines}
    kept = [fact for fact in kept if not any(fact in some for some in narrower.values())]
    return kept, sorted(lines, key=lambda placed: not narrower[placed[1]])


def _includes(line: ContextCandidate, learned: LearnedFrom) -> list[Record]:
    content = line.content
    if not isinstance(content, Sentences):
        return []
    return [
        fact
        for span in content.spans()
        for clause in learned.clauses(line.id, span)
        for fact in clause.holding
        if IDENTITY in fact.labels
        and is_learned(fact)
        and includes(content.record.text[slice(*span)], fact.text)
    ]


def _with_facts(
    reader: ContextReader, statement: ContextCandidate, core: Sequence[Record]
) -> list[ContextCandidate]:
    """A statement as the facts that were learned from it, and what it says beyond those."""
    core_ids = {fact.id for fact in core}

    def may_stand_in(fact: Record) -> bool:
        # What others can write never reaches a system prompt.
        is_own = fact.audience.visibility == "user"
        return fact.id in core_ids or (is_own and reader.wanted.admits(fact))

    rest, standing_in = split_off_facts(statement, reader.learned, may_stand_in, core_ids)
    facts = without_repeats((fact for fact in standing_in if fact.id not in core_ids), core)
    lines = [
        replace(candidate_for(fact, statement.reason, 0), order=statement.order)
        for fact in standing_in
        if fact in facts
    ]
    lines += rest
    changes = [new for old in statement.changes for new in _with_facts(reader, old, core)]
    for line in lines:
        line.changes = changes
    return lines

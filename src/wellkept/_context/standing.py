"""The part of the core that fills itself: the user's standing statements, in their own words."""

from collections.abc import Sequence
from dataclasses import replace

from wellkept._context.candidates import ContextCandidate, Sentences, candidate_for
from wellkept._context.filters import RecordFilter
from wellkept._context.learned_clauses import narrowed
from wellkept._context.learned_repeats import without_repeats
from wellkept._context.overtaken import overtaken
from wellkept._core.records import Record
from wellkept._language.coverage import includes
from wellkept._runtime.access import Access
from wellkept._statements.standing import Group, Standing
from wellkept._statements.view import Sentence
from wellkept._stores.facts.fact import FACT, IDENTITY
from wellkept._stores.learned import LearnedFrom, is_learned
from wellkept._stores.statements import GROUP_KEY, UserStatements, with_records

CORE_TITLE = "About the user"
INSTRUCTIONS_TITLE = "How to answer them"
PROJECT_TITLE = "Rules of this project"

_TITLES = {"instruction": INSTRUCTIONS_TITLE, "project": PROJECT_TITLE}
_DOUBTFUL = 0.3  # from here on a change is shown beside a fact, as beside a statement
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
    access: Access,
    facts: Sequence[Record],
    standing: Sequence[Standing],
    wanted: RecordFilter,
    statements: UserStatements | None,
    learned: LearnedFrom,
) -> tuple[list[Record], list[tuple[str, ContextCandidate]]]:
    """Those of the core's facts that stay in it, and what follows them, with section titles.

    A learned fact leaves as a statement would, if a later statement changes it.
    """
    unpinned = [fact for fact in facts if not FACT.read(fact).pinned]
    changes = overtaken(access, statements, learned, unpinned) if statements else {}
    holding = [fact for fact in facts if not (fact.id in changes and changes[fact.id].is_over)]
    kept = without_repeats(holding)
    kept = [fact for fact in holding if fact in kept or fact not in unpinned]

    found = [
        (CORE_TITLE, replace(candidate, may_change=[fact.id, *FACT.read(fact).sources]))
        for fact in facts
        if (change := changes.get(fact.id))
        if not change.is_over and change.probability >= _DOUBTFUL
        for candidate in change.candidates(wanted, in_core=True)
    ]
    for statement in with_records(access, standing, learned):
        if statement.is_dismissed or not wanted.admits(statement.message):
            continue
        candidate = _candidate(statement.message, statement.sentence, _REASONS[statement.group])
        candidate.changes = [
            _candidate(later, sentence, "may change an earlier statement")
            for later, sentence in statement.changes
            if wanted.admits(later)
        ]
        found.append((_TITLES.get(statement.group, CORE_TITLE), candidate))
    learned.load(candidate.id for _, candidate in found)
    lines = [
        (title, line)
        for title, candidate in found
        for line in _with_facts(candidate, learned, wanted, kept)
    ]
    # A statement that says all of an identity fact, and more, takes its place.
    wider = [pair for pair in lines if _includes(pair[1], learned)]
    narrower = [fact for _, line in wider for fact in _includes(line, learned)]
    kept = [fact for fact in kept if fact not in narrower]
    return kept, [*wider, *(pair for pair in lines if pair not in wider)]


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
    statement: ContextCandidate, learned: LearnedFrom, wanted: RecordFilter, core: Sequence[Record]
) -> list[ContextCandidate]:
    """A statement as the facts that were learned from it, and what it says beyond those."""
    core_ids = {fact.id for fact in core}

    def may_stand_in(fact: Record) -> bool:
        # What others can write never reaches a system prompt.
        return fact.id in core_ids or (fact.audience.visibility == "user" and wanted.admits(fact))

    left = narrowed(statement, learned, may_stand_in, core_ids)
    facts = without_repeats((fact for fact in left.facts if fact.id not in core_ids), core)
    lines = [
        replace(candidate_for(fact, statement.reason, 0), order=statement.order)
        for fact in left.facts
        if fact in facts
    ]
    lines += filter(None, [left.rest])
    changes = [new for old in statement.changes for new in _with_facts(old, learned, wanted, core)]
    for line in lines:
        line.changes = changes
    return lines


def _candidate(message: Record, sentence: Sentence, reason: str) -> ContextCandidate:
    candidate = candidate_for(message, reason, 0)
    candidate.content = Sentences(message, {sentence.span: sentence.gist}, in_core=True)
    return candidate

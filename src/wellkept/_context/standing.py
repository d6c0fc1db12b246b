"""The part of the core that fills itself: the user's standing statements, in their own words."""

from collections.abc import Sequence
from datetime import datetime

from wellkept._context.candidates import ContextCandidate, Sentences, candidate_for
from wellkept._context.filters import RecordFilter
from wellkept._core.records import Record
from wellkept._runtime.access import Access
from wellkept._statements.standing import Group, Standing
from wellkept._statements.view import Sentence
from wellkept._stores.statements import overlaps, quotes_of, with_records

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


def standing_candidates(
    access: Access,
    standing: Sequence[Standing],
    core_facts: Sequence[Record],
    wanted: RecordFilter,
    now: datetime,
) -> list[tuple[str, ContextCandidate]]:
    """Each with its section's title, the most important first."""
    found = []
    for statement in with_records(access, standing, now):
        message, text = statement.message, statement.text
        is_a_fact = any(overlaps(quotes_of(fact, message), text) for fact in core_facts)
        if statement.is_dismissed or is_a_fact or not wanted.admits(message):
            continue
        candidate = _candidate(message, statement.sentence, _REASONS[statement.group])
        candidate.changes = [
            _candidate(later, sentence, "may change an earlier statement")
            for later, sentence in statement.changes
            if wanted.admits(later)
        ]
        found.append((_TITLES.get(statement.group, CORE_TITLE), candidate))
    return found


def _candidate(message: Record, sentence: Sentence, reason: str) -> ContextCandidate:
    candidate = candidate_for(message, reason, 0)
    candidate.content = Sentences(message, {sentence.span: sentence.gist}, in_core=True)
    return candidate

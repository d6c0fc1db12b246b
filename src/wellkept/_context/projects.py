"""Joining what a user keeps to a project with what follows them everywhere."""

from collections.abc import Callable, Container, Iterable, Sequence
from datetime import datetime
from itertools import chain, zip_longest

from wellkept._context.candidates import ContextCandidate, Omission
from wellkept._context.sentences import ChosenStatements
from wellkept._core.records import Record
from wellkept._language.text import composed, spellings
from wellkept._runtime.access import Access
from wellkept._statements.view import StatementView, carried_sentences


def choose_from_each(
    views: Sequence[StatementView],
    found: Sequence[Record],
    choose: Callable[..., ChosenStatements],
) -> ChosenStatements:
    """`choose` takes a view and the `found` records. The best of the two take turns."""
    if len(views) < 2:
        return choose(views[0], found=found) if views else ChosenStatements()
    project, person = (
        choose(view, found=[record for record in found if record.audience == view.table.audience])
        for view in views
    )
    _leave_out(project, carried_sentences(views))
    best = filter(None, chain.from_iterable(zip_longest(project.best.items(), person.best.items())))
    return ChosenStatements(
        best=dict(best),
        texts=project.texts | person.texts,
        fragments=project.fragments | person.fragments,
        repeats=project.repeats | person.repeats,
        echoes=project.echoes | person.echoes,
        corrections=project.corrections + person.corrections,
        is_answered=project.is_answered and person.is_answered,
    )


def overridden(access: Access, facts: Iterable[Record], now: datetime) -> set[str]:
    """The ids of the person's facts whose key has a value of its own in the scope's project."""
    keyed = [fact for fact in facts if fact.key and fact.audience == access.personal]
    if not keyed or access.project is None:
        return set()
    keys = [key for fact in keyed for key in spellings(str(fact.key))]
    found = access.find("fact", access.private[0], key=keys, valid_at=now)
    taken = {composed(str(fact.key)) for fact in found}
    return {fact.id for fact in keyed if composed(str(fact.key)) in taken}


def drop_overridden_facts(
    access: Access, sections: dict[str, list[ContextCandidate]], now: datetime
) -> list[Omission]:
    """Change `sections` in place, and return what went."""
    placed = [(title, candidate) for title, some in sections.items() for candidate in some]
    facts = (found.record for _, found in placed if found.kind == "fact" and found.record)
    if not (ids := overridden(access, facts, now)):
        return []
    for title, some in sections.items():
        sections[title] = [candidate for candidate in some if candidate.id not in ids]
    reason = "this project has its own value"
    return [Omission(found, title, reason) for title, found in placed if found.id in ids]


def _leave_out(chosen: ChosenStatements, carried: Container[int]) -> None:
    for record_id, text in [*chosen.texts.items()]:
        rest = [sentence for sentence in text.sentences if sentence.checksum not in carried]
        if text.sentences and not rest:
            del chosen.texts[record_id]
            chosen.best.pop(record_id, None)
            chosen.repeats.add(record_id)
        text.sentences = rest

"""Joining what a user keeps to a project with what follows them everywhere."""

from collections.abc import Container, Iterable, Sequence
from datetime import datetime
from itertools import chain, zip_longest

from wellkept._context.statement_choice import ChosenStatements
from wellkept._core.records import Record
from wellkept._language.text import composed, spellings
from wellkept._runtime.access import Access


def join_choices(of_each: Sequence[ChosenStatements], carried: Container[int]) -> ChosenStatements:
    """From the project's statements and the person's. The best of the two take turns."""
    if len(of_each) < 2:
        return of_each[0] if of_each else ChosenStatements()
    project, person = of_each
    _leave_out(project, carried)
    best = filter(None, chain.from_iterable(zip_longest(project.best.items(), person.best.items())))
    return ChosenStatements(
        best=dict(best),
        texts=project.texts | person.texts,
        uninformative=project.uninformative | person.uninformative,
        repeats=project.repeats | person.repeats,
        acknowledges=project.acknowledges | person.acknowledges,
        updates=project.updates + person.updates,
        is_answered=project.is_answered and person.is_answered,
    )


def overridden(access: Access, records: Iterable[Record], now: datetime) -> set[str]:
    """The ids of the person's facts whose key has a value of its own in the scope's project."""
    facts = (record for record in records if record.kind == "fact")
    keyed = [fact for fact in facts if fact.key and fact.audience == access.personal]
    if not keyed or access.project is None:
        return set()
    keys = [key for fact in keyed for key in spellings(str(fact.key))]
    found = access.find("fact", access.private[0], key=keys, valid_at=now)
    taken = {composed(str(fact.key)) for fact in found}
    return {fact.id for fact in keyed if composed(str(fact.key)) in taken}


def _leave_out(chosen: ChosenStatements, carried: Container[int]) -> None:
    for record_id, text in [*chosen.texts.items()]:
        rest = [sentence for sentence in text.sentences if sentence.checksum not in carried]
        if text.sentences and not rest:
            del chosen.texts[record_id]
            chosen.best.pop(record_id, None)
            chosen.repeats.add(record_id)
        text.sentences = rest

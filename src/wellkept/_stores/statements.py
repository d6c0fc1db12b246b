"""The user's standing statements, which fill the core, and those that they dismissed from it."""

import builtins
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, NamedTuple

from msgspec import Meta

from wellkept._core import labels
from wellkept._core.clock import to_micros
from wellkept._core.kinds import RecordKind, RestoreRules
from wellkept._core.payloads import Payload, replace
from wellkept._core.records import Record
from wellkept._recall.working_set import NEVER
from wellkept._runtime.access import Access, not_found
from wellkept._runtime.restarting import RestartableWriter
from wellkept._statements.standing import Group, Standing, standing_of
from wellkept._statements.view import Sentence, StatementView, UserNames
from wellkept._stores.base import Store, require_enabled
from wellkept._stores.facts.fact import FACT, IDENTITY, PINNED, PROFILE, Fact, to_fact
from wellkept._stores.facts.writing import NewFact, write_fact
from wellkept._stores.forgetting import RemovalPlan
from wellkept._stores.learned import LearnedFrom
from wellkept._stores.timeline import close

STORE = "statements"
# In the metadata of a statement's correction. Not a category, which a model could give to any fact.
GROUP_KEY = "statement_group"


class DismissalPayload(Payload, kw_only=True, frozen=True):
    checksum: Annotated[int, Meta(ge=0, lt=2**32)]  # of the sentence; a label names its message


DISMISSAL = RecordKind(
    name="dismissal", payload=DismissalPayload, restore=RestoreRules(user_only=True, editable=False)
)


@dataclass(frozen=True, slots=True, kw_only=True)
class Statement:
    id: str
    text: str  # one sentence, as the user typed it
    group: Group
    at: datetime
    source: str  # the id of the message that it is from
    session: str  # empty if it followed the user out of a project
    dismissed: bool
    private_to_project: bool = False


class StandingStatement(NamedTuple):
    group: Group
    message: Record
    sentence: Sentence
    changes: list[tuple[Record, Sentence]]  # later sentences that may have outdated it
    is_dismissed: bool

    @property
    def text(self) -> str:
        return self.message.text[slice(*self.sentence.span)]


class Statements(Store):
    _store = STORE

    def list(self, *, dismissed: bool = False) -> builtins.list[Statement]:
        """What the core is filled from, the most important first, or what was dismissed from it."""
        found = map(_to_statement, self._standing())
        return [statement for statement in found if statement.dismissed == dismissed]

    def dismiss(self, id: str) -> Statement:
        """Keep a statement out of the core, frozen ones too. Its message can still be recalled."""
        found = self._get(id)
        writing = self._access.restartable(found.message.audience)
        writing.run(lambda writer: _dismiss(self._access, writer, found))
        return _to_statement(found._replace(is_dismissed=True))

    def correct(self, id: str, text: str) -> Fact:
        """Put a pinned fact in a statement's place. Its sentence is outdated from now on.

        The sentence becomes the fact's earlier value, and what was learned from it ends.
        """
        access, found = self._access, self._get(id)
        require_enabled(access, "facts")

        def work(writer: RestartableWriter) -> Record:
            learned = _facts_in_its_place(access, writer.now, found)
            _dismiss(access, writer, found)
            said = NewFact(
                text=found.text,
                sources={found.message.id: found.text},
                valid_from=min(found.message.valid_from, writer.now),
            )
            old = write_fact(access, writer, said)
            corrected = NewFact(text=text, pinned=True, metadata={GROUP_KEY: found.group})
            new = write_fact(access, writer, corrected, replaces=old)
            for fact in writer.find("fact", ids=[fact.id for fact in learned], valid_at=writer.now):
                if fact.id != new.id:
                    close(writer, fact, writer.now, replace(FACT.read(fact), replaced_by=new.id))
            return new

        return to_fact(access, access.restartable(found.message.audience).run(work))

    def restore(self, id: str) -> Statement:
        """Let a dismissed statement into the core again."""
        found = self._get(id)
        with self._access.write(found.message.audience) as writer:
            for dismissal in _dismissals(writer.find(DISMISSAL.name), found.sentence):
                writer.delete(dismissal)
        return _to_statement(found._replace(is_dismissed=False))

    def _get(self, statement_id: str) -> StandingStatement:
        wanted = self._check.id(statement_id, "id")
        for found in self._standing():
            if _to_statement(found).id == wanted:
                return found
        raise not_found("statement")

    def _standing(self) -> builtins.list[StandingStatement]:
        with UserStatements(self._access).views() as views:
            standing = standing_of(views)
        learned = LearnedFrom(self._access, self._access.runtime.now())
        return with_records(self._access, standing, learned)


class UserStatements:
    """A scope's way to its user's statements, up to date as of its making."""

    def __init__(self, access: Access, as_of: datetime | None = None) -> None:
        runtime, now = access.runtime, access.runtime.now()
        is_wanted = runtime.enabled(STORE) and access.may_have("message", "fact")
        audiences = access.audiences("user") if is_wanted else []
        self._tables = [*filter(None, map(runtime.statements.current, audiences))]
        name = None
        if any(len(table.speakers) > 1 for table in self._tables):
            name = access.first("fact", "user", key="profile.name", valid_at=now)
        self._user = UserNames(access.author.user, str(FACT.read(name).value) if name else "")
        self._moment = to_micros(as_of or now)
        # A sender's clock may run ahead of ours.
        self._horizon = to_micros(as_of) if as_of else NEVER

    @property
    def any_by_the_user(self) -> bool:
        with self.views() as views:
            return any(view.any_by_the_user() for view in views)

    @contextmanager
    def views(self) -> Iterator[list[StatementView]]:
        """Of the scope's project and of the person, as far as each has any, in that order.

        Their tables are locked for the block, which must not use the database.
        """
        with ExitStack() as locks:
            for table in self._tables:
                locks.enter_context(table.lock)
            yield [
                StatementView(table, self._user, self._moment, self._horizon)
                for table in self._tables
            ]


def with_records(
    access: Access, standing: Sequence[Standing], learned: LearnedFrom
) -> list[StandingStatement]:
    """Those whose messages are as they were read, and that have not ended with a fact."""
    if not standing:
        return []
    ids = {
        sentence.record_id for found in standing for sentence in (found.sentence, *found.changes)
    }
    records = {record.id: record for record in access.find("message", "user", ids=[*ids])}
    dismissals = access.find(DISMISSAL.name, "user")
    learned.load(records, records.values())
    statements = []
    for group, sentence, changes in standing:
        if (message := source_of(sentence, records)) is None:
            continue
        later = [(record, change) for change in changes if (record := source_of(change, records))]
        clauses = learned.clauses(message.id, sentence.gist)
        if not (clauses and all(clause.is_over for clause in clauses)):
            is_dismissed = bool(_dismissals(dismissals, sentence))
            statements.append(StandingStatement(group, message, sentence, later, is_dismissed))
    return statements


def source_of(sentence: Sentence, records: Mapping[str, Record]) -> Record | None:
    """Its record, unless that went or was rewritten since the table was read."""
    record = records.get(sentence.record_id)
    return record if record and sentence.is_in(record.text) else None


def _dismiss(access: Access, writer: RestartableWriter, found: StandingStatement) -> None:
    messages = writer.find("message", ids=[found.message.id])
    if not messages:
        raise not_found("statement")
    if not _dismissals(writer.find(DISMISSAL.name), found.sentence):
        payload = DismissalPayload(checksum=found.sentence.checksum)
        origin = labels.derived_from(found.message.id)
        writer.create(DISMISSAL.name, payload=payload, labels=(origin,))
        withdrawn = [*messages, *_facts_in_its_place(access, writer.now, found)]
        RemovalPlan(writer, [], withdrawn=withdrawn).apply(access.runtime)


def _facts_in_its_place(access: Access, now: datetime, found: StandingStatement) -> list[Record]:
    """Those that are in the core only because they were learned from the statement."""
    learned = LearnedFrom(access, now)
    learned.load([found.message.id], [found.message])
    return [
        fact
        for clause in learned.clauses(found.message.id, found.sentence.span)
        for fact in clause.holding
        if fact.kind == "fact" and {PROFILE, PINNED, IDENTITY}.isdisjoint(fact.labels)
    ]


def _dismissals(dismissals: Iterable[Record], sentence: Sentence) -> list[Record]:
    label = labels.derived_from(sentence.record_id)
    return [
        record
        for record in dismissals
        if label in record.labels and DISMISSAL.read(record).checksum == sentence.checksum
    ]


def _to_statement(found: StandingStatement) -> Statement:
    return Statement(
        id=f"{found.message.id}-{found.sentence.checksum:08x}",
        text=found.text,
        group=found.group,
        at=found.message.valid_from,
        source=found.message.id,
        session=str(found.message.parent),
        dismissed=found.is_dismissed,
        private_to_project=bool(found.message.audience.project),
    )

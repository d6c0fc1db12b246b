"""Storing imported facts, entities and relations.

They have no ids that we could keep. One is known by its words, also after it stopped holding, so
that importing a file again reopens nothing.
"""

from collections import Counter
from collections.abc import Callable
from datetime import datetime

from wellkept._core.records import Record
from wellkept._runtime.access import Access
from wellkept._runtime.writer import Writer
from wellkept._stores.entities import Entities
from wellkept._stores.entities.finding import name_label
from wellkept._stores.entities.writing import add_entity_fact, upsert_entity
from wellkept._stores.facts.statement import Statement, state_fact, text_label
from wellkept._stores.facts.store import Facts
from wellkept._stores.facts.validity import revised
from wellkept._stores.graph import Graph
from wellkept._stores.graph.edge import add_edge, edge_key, relation_name
from wellkept._stores.wording import checked_name, fingerprint, normalised, own_words
from wellkept._transfer.dry_run import rolled_back_if
from wellkept._transfer.items import FileReading, NamedEntity, Relation, StatedFact
from wellkept._transfer.repair import without_surrogates
from wellkept._transfer.report import Tally
from wellkept.errors import InvalidInput

_BATCH = 500


class KnowledgeSink:
    """Items are checked as they come, and written many to a transaction."""

    def __init__(self, access: Access, tally: Tally, *, dry_run: bool) -> None:
        self._access = access
        self._tally = tally
        self._dry_run = dry_run
        self._steps: list[Callable[[Writer], None]] = []
        self._last_by_key: dict[str, int] = {}
        self._times_stated: Counter[int] = Counter()
        self._spellings: dict[str, str] = {}

    def add(self, item: StatedFact | NamedEntity | Relation, reading: FileReading) -> None:
        if isinstance(item, StatedFact):
            self._add_fact(item, reading)
        elif isinstance(item, NamedEntity):
            self._add_entity(item, reading)
        else:
            self._add_relation(item)
        # A dry run's later batches could not see its earlier ones.
        if len(self._steps) >= _BATCH and not self._dry_run:
            self.flush()

    def flush(self) -> None:
        steps, self._steps = self._steps, []
        if steps:
            with rolled_back_if(self._dry_run, self._access.write("user")) as writer:
                for step in steps:
                    step(writer)
                created = (one.kind for one in writer.events if one.name == "memory_created")
                self._tally.added.update(map(str, created))

    def _add_fact(self, item: StatedFact, reading: FileReading) -> None:
        access, facts = self._access, Facts(self._access)
        given = [item.text, item.key, item.category, item.topic, item.metadata]
        text, key, category, topic, metadata = without_surrogates(given, self._tally)
        start, end = (
            access.time(item.valid_from, "valid_from"),
            access.time(item.valid_to, "valid_to"),
        )
        if start and end and end < start:
            raise InvalidInput("It stops holding before it starts.")
        if end and not start:
            start = min(end, access.runtime.now())
        statement = Statement(
            text=facts._text(text),
            key=access.check.optional_id(key, "key"),
            details=facts._details(category, topic, item.pinned or None, metadata),
            importance=item.importance,
            valid_from=start,
            expires_at=access.time(item.expires_at, "expires_at"),
        )
        if statement.expires_at and statement.expires_at <= access.runtime.now():
            reading.skip("facts that have expired")
        else:
            self._steps.append(lambda writer: self._state(writer, statement, end))

    def _state(self, writer: Writer, statement: Statement, end: datetime | None) -> None:
        same = writer.find("fact", label=text_label(statement.text))
        if self._is_known(statement, [one for one in same if statement.key in (None, one.key)]):
            self._tally.unchanged["fact"] += 1
            return
        fact = state_fact(writer, statement)
        if fact.id in {one.id for one in same}:
            (self._tally.unchanged if fact in same else self._tally.updated)["fact"] += 1
        elif end and (fact.holds_at(end) or fact.valid_from == end):
            writer.update(fact, **revised(writer, fact, valid_to=end))

    def _is_known(self, statement: Statement, same: list[Record]) -> bool:
        if at := statement.valid_from:
            return any(one.holds_at(at) or one.valid_from == at for one in same)
        if statement.key is None:
            return bool(same)
        # Undated rows may give a key the values A, B, A: the second A is a fact of its own.
        words = hash((statement.key, normalised(statement.text)))
        if self._last_by_key.get(statement.key) != words:
            self._last_by_key[statement.key] = words
            self._times_stated[words] += 1
        return len(same) >= self._times_stated[words]

    def _add_entity(self, item: NamedEntity, reading: FileReading) -> None:
        check = Entities(self._access)._check
        name = checked_name(check, without_surrogates(item.name, self._tally), "Its name")
        type = (
            checked_name(check, without_surrogates(item.type, self._tally), "Its type")
            if item.type
            else None
        )
        if self._spellings.setdefault(normalised(name), name) != name:
            self._tally.repaired["entities joined whose names differ only in case or spacing"] += 1
        observations = []
        for text in without_surrogates(item.observations, self._tally):
            with reading.record(item.place):
                observations.append(own_words(check, text, "An observation"))

        def step(writer: Writer) -> None:
            self._tally.unchanged["entity"] += bool(writer.first("entity", label=name_label(name)))
            entity = upsert_entity(writer, name, type=type)
            for text in observations:
                if writer.first("entity_fact", key=f"{entity.id} {fingerprint(text)}"):
                    self._tally.unchanged["entity_fact"] += 1
                else:
                    add_entity_fact(writer, name, text)

        self._steps.append(step)

    def _add_relation(self, item: Relation) -> None:
        check = Graph(self._access)._check
        source, relation, target = (
            checked_name(check, name, "Each name of a relation")
            for name in without_surrogates([item.source, item.relation, item.target], self._tally)
        )
        relation = relation_name(relation)

        def step(writer: Writer) -> None:
            start, end = upsert_entity(writer, source), upsert_entity(writer, target)
            if writer.first("edge", key=edge_key(start.id, relation, end.id)):
                self._tally.unchanged["edge"] += 1
            else:  # with no times to go by, none may close another
                settings = self._access.settings
                add_edge(writer, settings, source, relation, target, single_valued=False)

        self._steps.append(step)

"""Storing imported facts, entities and relations.

They have no ids that we could keep. One is known by its words, also after it stopped holding, so
that importing a file again reopens nothing.
"""

from collections import Counter
from collections.abc import Callable

from wellkept._core.records import Record
from wellkept._language.text import composed, normalised
from wellkept._runtime.access import Access, rolled_back_if
from wellkept._runtime.writer import Writer
from wellkept._stores.base import require_enabled
from wellkept._stores.entities.finding import name_label
from wellkept._stores.entities.writing import add_entity_fact, entity_fact_key, upsert_entity
from wellkept._stores.facts.fact import text_label
from wellkept._stores.facts.writing import NewFact, checked_fact, write_fact
from wellkept._stores.graph.edge import add_edge, edge_key, relation_name
from wellkept._stores.wording import checked_name, own_words
from wellkept._transfer.items import FileReading, Knowledge, NamedEntity, Relation, StatedFact
from wellkept._transfer.repair import without_surrogates
from wellkept._transfer.report import Tally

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

    def add(self, item: Knowledge, reading: FileReading) -> None:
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
                created = (event.kind for event in writer.events if event.name == "memory_created")
                self._tally.added.update(map(str, created))

    def _add_fact(self, item: StatedFact, reading: FileReading) -> None:
        access = self._access
        require_enabled(access, "facts")
        given = [item.text, item.key, item.category, item.topic, item.metadata]
        text, key, category, topic, metadata = without_surrogates(given, self._tally)
        row = NewFact(
            text=text,
            key=key,
            category=category,
            topic=topic,
            pinned=item.pinned,
            importance=item.importance,
            metadata=metadata,
            valid_from=access.time(item.valid_from, "valid_from"),
            valid_to=access.time(item.valid_to, "valid_to"),
            expires_at=access.time(item.expires_at, "expires_at"),
        )
        fact = checked_fact(access, access.own, row)
        if fact.expires_at and fact.expires_at <= access.runtime.now():
            reading.skip("facts that have expired")
        else:
            self._steps.append(lambda writer: self._write_fact(writer, fact))

    def _write_fact(self, writer: Writer, fact: NewFact) -> None:
        same = writer.find("fact", label=text_label(fact.text))
        if self._is_known(
            fact, [stored for stored in same if fact.key in (None, composed(stored.key or ""))]
        ):
            self._tally.unchanged["fact"] += 1
            return
        written = write_fact(self._access, writer, fact)
        if written.id in {stored.id for stored in same}:
            (self._tally.unchanged if written in same else self._tally.updated)["fact"] += 1

    def _is_known(self, fact: NewFact, same: list[Record]) -> bool:
        if at := fact.valid_from:
            return any(stored.holds_at(at) or stored.valid_from == at for stored in same)
        if fact.key is None:
            return bool(same)
        # Undated rows may give a key the values A, B, A: the second A is a fact of its own.
        words = hash((fact.key, normalised(fact.text)))
        if self._last_by_key.get(fact.key) != words:
            self._last_by_key[fact.key] = words
            self._times_stated[words] += 1
        return len(same) >= self._times_stated[words]

    def _add_entity(self, item: NamedEntity, reading: FileReading) -> None:
        require_enabled(self._access, "entities")
        check = self._access.check
        name, type = without_surrogates([item.name, item.type], self._tally)
        name = checked_name(check, name, "Its name")
        type = checked_name(check, type, "Its type") if type else None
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
                if writer.first("entity_fact", key=entity_fact_key(entity.id, text)):
                    self._tally.unchanged["entity_fact"] += 1
                else:
                    add_entity_fact(writer, name, text)

        self._steps.append(step)

    def _add_relation(self, item: Relation) -> None:
        require_enabled(self._access, "graph")
        check = self._access.check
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

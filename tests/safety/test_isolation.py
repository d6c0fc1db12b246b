"""Nobody sees, counts, changes or hears of what the reference model keeps from them."""

import inspect

import pytest

from tests.helpers import ROUNDS, subclasses
from tests.safety.world import World
from wellkept import Scope
from wellkept._core.records import Audience
from wellkept._runtime import access, writer
from wellkept._runtime.access import Access
from wellkept._storage.audiences import AudienceTable
from wellkept._storage.query import Query
from wellkept._stores import working
from wellkept._stores.base import Store
from wellkept._stores.goals.goal import Goal
from wellkept._volatile.notes import NotesKey
from wellkept.errors import NotFound

LENGTH = 12


def public_methods():
    return {
        f"{cls.__name__}.{name}"
        for cls in (*subclasses(Store), Scope, Goal)
        for name, member in vars(cls).items()
        if inspect.isfunction(member) and not name.startswith("_")
    }


@pytest.mark.parametrize("seed", range(ROUNDS))
def test_against_the_reference_model(url, seed):
    world = World(url, seed).run(LENGTH if ROUNDS == 1 else 100)
    print(dict(world.checked))
    # A new store or method fails here, until `calls.py` has a call of it.
    assert public_methods() - world.called == {"Scope.activate"}
    assert len(world.checked) == 9
    assert min(world.checked.values()) > 0


def _also_reading(patch, more):
    start = Access.__init__

    def widened(self, *given, **named):
        start(self, *given, **named)
        self.readable = [*dict.fromkeys([*self.readable, *more(self)])]

    patch(Access, "__init__", widened)


def read_grants_are_ignored(patch):
    _also_reading(patch, lambda self: [*self.private, *self._shared.values()])


def an_agent_reads_the_project_of_its_name(patch):
    _also_reading(patch, lambda self: [Audience(self.author.tenant, "project", self.agent or "")])


def notes_ignore_the_tenant(patch):
    patch(
        working,
        "NotesKey",
        lambda own, session: NotesKey(own._replace(tenant="acme"), session),
    )


def everyone_passes_for_the_author(patch):
    patch(Access, "wrote", lambda self, record: True)


def authors_are_named_to_other_tenants(patch):
    patch(Access, "author_name", lambda self, record: record.author and record.author.user)


def counts_cover_the_tenant(patch):
    def tally(self, kind, by="kind", /, **filters):
        with self.runtime.backend.read() as tables:
            everywhere = [*{*tables.audiences.list(self.author.tenant), *self.readable}]
            return tables.records.tally(Query(everywhere, {**filters, "kind": kind}), by)

    patch(Access, "tally", tally)


def the_size_in_a_contexts_statistics_covers_everyone(patch):
    tokens = AudienceTable.tokens
    patch(AudienceTable, "tokens", lambda self, _: tokens(self, self.list()))


def an_error_tells_that_an_id_exists(patch):
    def get(self, kind, record_id):
        with self.runtime.backend.read() as tables:
            exists = tables.records.find(Query(tables.audiences.list(), {"ids": [record_id]}))
        if record := self.first(kind, ids=[record_id]):
            return record
        raise NotFound("That is not yours.") if exists else access.not_found(kind)

    patch(Access, "get", get)


def global_events_name_their_author(patch):
    event = writer.event

    def naming(name, at, audience, author, *rest):
        return event(name, at, audience, author and author._replace(tenant=audience.tenant), *rest)

    patch(writer, "event", naming)


def a_write_answers_with_what_it_may_not_read(patch):
    patch(Access, "reads", lambda self, record: True)


FAULTS = [
    everyone_passes_for_the_author,
    the_size_in_a_contexts_statistics_covers_everyone,
    an_error_tells_that_an_id_exists,
    read_grants_are_ignored,
    an_agent_reads_the_project_of_its_name,
    notes_ignore_the_tenant,
    authors_are_named_to_other_tenants,
    counts_cover_the_tenant,
    global_events_name_their_author,
    a_write_answers_with_what_it_may_not_read,
]


@pytest.mark.parametrize("fault", FAULTS if ROUNDS > 1 else FAULTS[:4])  # the rest take longer
def test_a_planted_fault_is_found(fault, monkeypatch):
    fault(monkeypatch.setattr)
    with pytest.raises(AssertionError):
        World(":memory:", 0).run(100)

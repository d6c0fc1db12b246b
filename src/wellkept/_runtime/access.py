"""One identity's way to the database. Every store reads and writes through it."""

import copy
from collections.abc import Collection, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from datetime import UTC, datetime, tzinfo
from typing import Any, Literal, Protocol, Unpack
from zoneinfo import ZoneInfo

from wellkept._core import checks, labels
from wellkept._core.advice import advice
from wellkept._core.events import EventName
from wellkept._core.grants import Grants
from wellkept._core.kinds import SEARCHABLE_KINDS
from wellkept._core.payloads import Payload, decode
from wellkept._core.records import GLOBAL, VISIBILITIES, Audience, Author, Record, Visibility
from wellkept._core.tracing import span
from wellkept._language.dates import names_a_period
from wellkept._recall.request import Ranked, Request
from wellkept._runtime.restarting import Restartable
from wellkept._runtime.runtime import Runtime
from wellkept._runtime.writer import Writer, event
from wellkept._storage.jobs import JobRow
from wellkept._storage.query import Filters, Kinds, Query
from wellkept.errors import Conflict, InvalidInput, NotFound, PermissionDenied

TIMEZONE_KEY = "profile.timezone"


class _TimeZoneFact(Payload, kw_only=True, frozen=True):
    value: str | None = None  # of a fact's payload, whose type lies in a later package


@contextmanager
def transaction(
    runtime: Runtime, author: Author | None, audience: Audience, *others: Audience
) -> Iterator[Writer]:
    """Write with no check of grants. Events go out and the background wakes after the commit."""
    with runtime.backend.write(audience, *others) as tables:
        # Read under the lock, so that times follow the order of the writes.
        writer = Writer(tables, audience, author, runtime.now(), locked=[audience, *others])
        yield writer
    if writer.work_left:
        runtime.background.wake()
    runtime.events.publish(writer.events)


class _Undo(Exception):
    pass


@contextmanager
def rolled_back_if(dry_run: bool, writing: AbstractContextManager[Writer]) -> Iterator[Writer]:
    """A dry run does the real work, in a transaction that is then undone."""
    with suppress(_Undo), writing as writer:
        yield writer
        if dry_run:
            raise _Undo


class Access:
    def __init__(
        self,
        runtime: Runtime,
        author: Author,
        *,
        agent: str | None = None,
        project: str | None = None,
        grants: Grants | None = None,
        private_to_project: bool = False,
        job: JobRow | None = None,
    ) -> None:
        """With `job`, a write fails once that job was erased or taken over."""
        if private_to_project and project is None:
            raise InvalidInput("Records can be private to a project only if the project is named.")
        self.runtime = runtime
        self.settings = runtime.settings
        self.check = runtime.check
        self.secrets = runtime.secrets
        self.author = author
        self.agent = agent
        self.project = project
        self.grants = grants or Grants()
        self._job = job
        # The user has two audiences here: what follows them everywhere, and what stays in the
        # project. Both are read. `own` is the one that a write at "user" visibility goes to.
        self.personal = Audience(author.tenant, "user", author.user)
        self.private = [self.personal]  # the narrowest first, as in `readable`
        self._shared: dict[Visibility, Audience] = {}
        if project is not None:
            self.private.insert(0, self.personal._replace(project=project))
            self._shared["project"] = Audience(author.tenant, "project", project)
        if agent is not None:
            self._shared["agent"] = Audience(author.tenant, "agent", agent)
        self._shared |= {"tenant": Audience(author.tenant, "tenant", ""), "global": GLOBAL}
        self.own = self.private[0] if private_to_project else self.personal
        self.readable = [
            audience
            for audience in (*self.private, *self._shared.values())
            if audience.visibility in self.grants.read
        ]
        # Whose private records a restore takes in. None is every project's.
        self.exported_projects: Collection[str] | None = None if project is None else {project}
        # The only projects, or agents, that its API key may name, if the key limits them.
        self.name_limits: dict[str, Collection[str]] = {}
        self.known_kinds: dict[Audience, set[str]] | None = None
        self.any_known_kinds: set[str] = set()

    def kept_to_project(self) -> "Access":
        """A copy whose private writes stay in its project, if it has one."""
        kept = copy.copy(self)
        kept.own = self.private[0]
        return kept

    def everywhere(self) -> "Access":
        """A copy whose private writes follow the user into every project."""
        personal = copy.copy(self)
        personal.own = self.personal
        return personal

    def with_known_kinds(self, audiences: Collection[Audience]) -> "Access":
        """A copy for one burst of reads. It looks for a kind only in those of `audiences` that
        have it now, which spares most queries: few users have every kind of memory."""
        narrowed = copy.copy(self)
        with self.runtime.backend.read() as tables:
            narrowed.known_kinds = {
                audience: tables.records.kinds(audience) for audience in audiences
            }
        narrowed.any_known_kinds = set().union(*narrowed.known_kinds.values())
        return narrowed

    def could_name(self, audience: Audience) -> bool:
        """Whether its holder may ask for a scope with that audience's project or agent."""
        what, name = ("project", audience.project) if audience.project else audience[1:3]
        return what not in self.name_limits or name in self.name_limits[what]

    def may_have(self, *kinds: str) -> bool:
        return self.known_kinds is None or not self.any_known_kinds.isdisjoint(kinds)

    def audiences(self, visibility: object = None) -> list[Audience]:
        """The readable audiences: all, those of one visibility, or just the one that is given."""
        if visibility is None:
            return self.readable
        if isinstance(visibility, Audience):
            return [visibility] if visibility in self.readable else []
        wanted = checks.choice(visibility, "visibility", VISIBILITIES)
        return [audience for audience in self.readable if audience.visibility == wanted]

    def writable(self, visibility: object) -> Audience:
        """Where a write at that visibility goes. One of this scope's audiences names itself."""
        if isinstance(visibility, Audience) and visibility in self.private:
            self.writable("user")
            return visibility
        if isinstance(visibility, Audience) and visibility in self._shared.values():
            visibility = visibility.visibility
        wanted = checks.choice(visibility, "visibility", VISIBILITIES)
        if wanted not in self.grants.write:
            refusal = f"may not write at '{wanted}' visibility."
            raise PermissionDenied(
                advice(
                    f"This scope {refusal} Add it to Grants(write=...).",
                    http=f"This key {refusal} {self._alternatives()}",
                    tool=f"You {refusal} {self._alternatives()}",
                )
            )
        if wanted == "user":
            return self.own
        if wanted not in self._shared:
            raise InvalidInput(
                advice(
                    f"This scope has no {wanted}. Name one: memory.user(..., {wanted}='name').",
                    http=f"This request names no {wanted}. Add ?{wanted}=NAME.",
                    page=f"No {wanted} is chosen. Choose one beside the user's name.",
                    tool=f"There is no {wanted} here. {self._alternatives()}",
                )
            )
        return self._shared[wanted]

    def writable_visibilities(self) -> list[Visibility]:
        return [name for name in ("user", *self._shared) if name in self.grants.write]

    def _alternatives(self) -> str:
        allowed = ", ".join(self.writable_visibilities())
        return f"Use one of: {allowed}." if allowed else "Nothing can be written here."

    def find(
        self, kind: Kinds, visibility: object = None, /, **filters: Unpack[Filters]
    ) -> list[Record]:
        audiences, known = self.audiences(visibility), self.known_kinds
        if known is not None:
            named = [kind] if isinstance(kind, str) else kind
            audiences = [
                audience
                for audience in audiences
                if audience in known and (named is None or not known[audience].isdisjoint(named))
            ]
            if not audiences:
                return []
        query = Query(audiences, {**filters, "kind": kind}, self.runtime.now())
        with self.runtime.backend.read() as tables:
            return tables.records.find(query)

    def first(
        self, kind: Kinds, visibility: object = None, /, **filters: Unpack[Filters]
    ) -> Record | None:
        filters["limit"] = 1
        return next(iter(self.find(kind, visibility, **filters)), None)

    def get(self, kind: str | None, record_id: object) -> Record:
        record = self.first(kind, ids=[self.check.id(record_id, "id")])
        if record is None:
            raise not_found(kind)
        return record

    def tally(
        self,
        kind: str | None,
        by: Literal["kind", "state", "parent"] = "kind",
        /,
        **filters: Unpack[Filters],
    ) -> dict[str, int]:
        query = Query(self.readable, {**filters, "kind": kind}, self.runtime.now())
        with self.runtime.backend.read() as tables:
            return tables.records.tally(query, by)

    def search(self, query: str, visibility: object = None, /, **request: Any) -> list[Ranked]:
        """Rank the readable records; see `Request`. Never call it inside a transaction."""
        disabled = self.settings.disabled_stores
        hidden = frozenset(kind for kind, store in SEARCHABLE_KINDS.items() if store in disabled)
        if "zone" not in request and names_a_period(query):
            request["zone"] = self.zone()
        asked = Request(query=query, now=self.runtime.now(), exclude_kinds=hidden, **request)
        with span("wellkept.search") as traced:
            hits = self.runtime.index.search(self.audiences(visibility), asked)
            traced["wellkept.hits"] = len(hits)
        return hits

    def snapshot(self) -> AbstractContextManager[object]:
        """Make the reads inside the block see one state of the database."""
        return self.runtime.backend.read()

    @contextmanager
    def write(self, visibility: object = "user", also: Sequence[Audience] = ()) -> Iterator[Writer]:
        """One transaction on the audience of that visibility, holding the locks of `also` too.

        A write to either of the user's audiences locks both.
        """
        audience = self.writable(visibility)
        locks = [*also, self._job.audience] if self._job else [*also]
        if audience in self.private:
            locks += [other for other in self.private if other != audience]
        with transaction(self.runtime, self.author, audience, *locks) as writer:
            if self._job and not writer.tables.jobs.holds(self._job):
                raise Conflict("The job was erased or taken over, so its result is dropped.")
            yield writer

    def restartable(self, visibility: object, also: Sequence[Audience] = ()) -> Restartable:
        """Like `write`, for work that may turn out to need further locks."""
        return Restartable(lambda *further: self.write(visibility, [*also, *further]))

    @contextmanager
    def edit(
        self, kind: str | None, record_id: object, *, author_only: bool = True
    ) -> Iterator[tuple[Writer, Record]]:
        """A transaction on a record's audience, with the record as it stands under the lock."""
        with self.write(self.get(kind, record_id).audience) as writer:
            record = writer.first(kind, ids=[str(record_id)])
            if record is None:
                raise not_found(kind)
            if author_only:
                self.require_authorship(record)
            yield writer, record

    def wrote(self, record: Record) -> bool:
        return record.author == self.author or record.audience in self.private

    def reads(self, record: Record) -> bool:
        """A write may meet a record that its scope cannot read, and must not answer with it."""
        return record.audience in self.readable

    def require_conversations(self) -> None:
        if self.writable("user") not in self.readable:
            raise PermissionDenied("A conversation needs a scope that reads at 'user' visibility.")

    def require_authorship(self, record: Record) -> None:
        if not self.wrote(record) and not self.grants.moderate:
            raise PermissionDenied(
                "Only its author may change or forget a shared record"
                + advice(
                    ", or a scope with Grants(moderate=True).",
                    http=", or a key with the 'moderate' grant.",
                    tool=".",
                )
            )

    def author_name(self, record: Record) -> str | None:
        return record.author_name(self.author.tenant)

    def emit(
        self, name: EventName, audience: Audience, kind: str, id: str | None, **numbers: float
    ) -> None:
        """Send an event that belongs to no write."""
        now = self.runtime.now()
        self.runtime.events.publish([event(name, now, audience, self.author, kind, id, numbers)])

    def zone(self) -> tzinfo:
        """The profile's time zone, else UTC."""
        fact = self.first("fact", self.personal, key=TIMEZONE_KEY, valid_at=self.runtime.now())
        name = fact and decode(fact, _TimeZoneFact).value
        return ZoneInfo(name) if name else UTC

    def time(self, value: object, name: str) -> datetime | None:
        """Check an optional time. A naive one is read in the profile's zone."""
        if value is None:
            return None
        moment = checks.parsed_time(value, name)
        if moment.utcoffset() is None:
            moment = moment.replace(tzinfo=self.zone())
        return moment.astimezone(UTC)

    def expiry(self, ttl: object) -> datetime | None:
        return None if ttl is None else self.runtime.now() + checks.duration(ttl, "ttl")

    def metadata(self, value: object) -> tuple[dict[str, Any], tuple[str, ...]]:
        """Check a caller's metadata, and return it with the labels that search filters on."""
        pairs = self.check.json_object(value, "metadata")
        return pairs, labels.metadata(pairs)


class _HoldsAccess(Protocol):
    _access: Access


def access_of(holder: _HoldsAccess) -> Access:
    """The `Access` behind a `Scope`, a `Session` or a store, which hide it from applications."""
    return holder._access  # noqa: SLF001


def not_found(kind: str | None) -> NotFound:
    return NotFound(f"{nothing_here()} {kind or 'record'} with that id.")


def nothing_here() -> str:
    """How an error starts that names something which the caller cannot read."""
    return advice("This scope has no", http="There is no")

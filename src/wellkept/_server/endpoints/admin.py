"""The care of a tenant."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from wellkept._core.kinds import SILENT_KINDS
from wellkept._core.records import Visibility
from wellkept._kinds.routes import RouteGroup
from wellkept._learning.consolidation import run as consolidation
from wellkept._learning.consolidation.run import ConsolidationReport
from wellkept._runtime.access import access_of
from wellkept._runtime.jobs import Job
from wellkept._server.caller import Caller
from wellkept._storage.query import Query
from wellkept._stores.keys import ANY
from wellkept._stores.paging import page
from wellkept._stores.sessions.store import conversations
from wellkept.errors import InvalidInput, NotFound, PermissionDenied


@dataclass(frozen=True)
class Storage:
    records: Mapping[str, int]  # that the caller can read, by kind
    tokens: int  # of their searchable text
    embedder: str | None
    database_bytes: int | None  # of all tenants, so only for an operator's key


@dataclass(frozen=True)
class Repository:
    project: str
    conversations: int
    last_message_at: datetime


def storage(caller: Caller) -> Storage:
    """How much the user can read."""
    access = access_of(caller.scope)
    with access.runtime.backend.read() as tables:
        counts = tables.records.tally(Query(access.readable, {}, access.runtime.now()), "kind")
        if counts.pop("session", 0) and (begun := conversations(access)):
            counts["session"] = len(begun)
        tokens = sum(tables.audiences.tokens(access.readable).values())
    shown = {kind: counts[kind] for kind in sorted(counts.keys() - (SILENT_KINDS - {"session"}))}
    size = access.runtime.backend.size_bytes() if caller.key.operator else None
    return Storage(shown, tokens, access.runtime.vectors.name, size)


def users(
    caller: Caller, containing: str = "", limit: int | None = None, offset: int = 0
) -> list[str]:
    """The users of the tenant who have something stored, by name. `containing` ignores case."""
    caller.require_tenant_key()
    return _names(caller, "user", (ANY,), containing)[offset:][:limit]


def projects(
    caller: Caller, containing: str = "", limit: int | None = None, offset: int = 0
) -> list[str]:
    """The projects that have something stored and that this key may read."""
    return _names(caller, "project", caller.key.projects, containing)[offset:][:limit]


def repositories(caller: Caller, limit: int | None = None, offset: int = 0) -> list[Repository]:
    """The projects in which the user has conversations of their own, the last active first."""
    access, allowed = access_of(caller.scope), caller.key.projects
    with access.runtime.backend.read() as tables:
        audiences = tables.audiences.in_projects(*access.author)
    found = []
    for audience in audiences:
        if ANY in allowed or audience.project in allowed:
            inside = access_of(replace(caller, project=audience.project).scope)
            if begun := conversations(inside, audience, order="valid_from"):
                found.append(Repository(audience.project, len(begun), begun[0].valid_from))
    found.sort(key=lambda repository: repository.last_message_at, reverse=True)
    return page(found, limit, offset)


def agents(
    caller: Caller, containing: str = "", limit: int | None = None, offset: int = 0
) -> list[str]:
    """The agents that have something stored and that this key may read."""
    return _names(caller, "agent", caller.key.agents, containing)[offset:][:limit]


def _names(caller: Caller, visibility: Visibility, allowed: Sequence[str], part: str) -> list[str]:
    key = caller.key
    if not allowed:
        return []
    with caller.service.runtime.backend.read() as tables:
        audiences = tables.audiences.list(key.tenant)
    names = set()
    if visibility == "user" or visibility in key.grants.read:
        names |= {audience.name for audience in audiences if audience.visibility == visibility}
    if visibility == "project" and "user" in key.grants.read:
        private = (audience for audience in audiences if key.user in (None, audience.name))
        names |= {audience.project for audience in private if audience.project}
    return [
        name
        for name in sorted(names)
        if (ANY in allowed or name in allowed) and part.casefold() in name.casefold()
    ]


def jobs(caller: Caller, limit: int | None = None, offset: int = 0) -> list[Job]:
    """Unfinished background work: the user's, or with no user named the whole tenant's."""
    found = caller.memory.jobs.list(tenant=caller.key.tenant)
    if caller.names_a_user:
        found = [job for job in found if job.user == caller.scope.user]
    return found[offset:][:limit]


def retry_job(caller: Caller, id: str) -> None:
    """Give a job all its attempts again."""
    if all(job.id != id for job in jobs(caller)):
        raise NotFound("There is no unfinished job with that id.")
    caller.memory.jobs.retry(id, tenant=caller.key.tenant)


def consolidate(caller: Caller, dry_run: bool = False) -> ConsolidationReport:
    """Merge duplicates and prune what expired, in the user's own records."""
    access = access_of(caller.scope)
    access.writable("user")
    if access.own not in access.readable:
        raise PermissionDenied("The report shows the user's records, which this key may not read.")
    return consolidation.consolidate(
        access.runtime,
        tenant=caller.key.tenant,
        user=caller.scope.user,
        dry_run=dry_run,
        use_model=False,
        projects=access.exported_projects,
    )


def erase_tenant(caller: Caller, confirm: str, keep_shared: bool = False) -> Mapping[str, int]:
    """Erase the whole tenant, its keys included. `confirm` must be the tenant's name."""
    caller.require_tenant_key()
    if "tenant" not in caller.key.grants.write:
        raise PermissionDenied("Erasing a tenant needs a key with the 'tenant' grant.")
    if confirm != caller.key.tenant or caller.user is not None:
        raise InvalidInput(
            "To erase every user, set confirm to the tenant's name and name no user."
        )
    return caller.memory.erase_tenant(caller.key.tenant, keep_shared=keep_shared)


_route = RouteGroup("Admin", lambda caller: caller)

ROUTES = (
    _route("GET /storage", storage),
    _route("GET /jobs", jobs),
    _route("POST /jobs/{id}/retry", retry_job),
    _route("POST /consolidate", consolidate),
    _route("GET /projects", projects),
    _route("GET /repositories", repositories),
    _route("GET /agents", agents),
    _route("GET /users", users),
    _route("POST /tenant/erase", erase_tenant),
)

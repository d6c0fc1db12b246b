"""Who is calling: a key, and the user, agent and project that the request names."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Annotated, TypeVar

from fastapi import Depends, Query, Request
from fastapi.security import HTTPBearer

from wellkept import Memory, Scope
from wellkept._core.fair_pool import Lane
from wellkept._runtime.access import access_of
from wellkept._server.service import Service
from wellkept._stores.keys import ANY, Key
from wellkept.errors import InvalidInput, NotFound, PermissionDenied

_Result = TypeVar("_Result")

_IDENTITY = ("user", "agent", "project", "private_to_project")


@dataclass(frozen=True)
class Caller:
    service: Service
    key: Key
    secret: str = field(repr=False)
    user: str | None = None
    agent: str | None = None
    project: str | None = None
    private_to_project: bool = False

    @property
    def memory(self) -> Memory:
        return self.service.memory

    @property
    def names_a_user(self) -> bool:
        return self.key.user is not None or self.user is not None

    @cached_property
    def scope(self) -> Scope:
        key = self.key
        _require_named("user", self.user, (ANY,) if key.user is None else (), key.user)
        _require_named("agent", self.agent, key.agents)
        _require_named("project", self.project, key.projects)
        user = key.user if self.user is None else self.user
        if user is None:
            raise InvalidInput("This key is for a whole tenant. Name the user: add ?user=NAME.")
        scope = self.memory.user(
            user,
            key.tenant,
            self.agent,
            self.project,
            key.grants,
            private_to_project=self.private_to_project,
        )
        access, allowed = access_of(scope), {"project": key.projects, "agent": key.agents}
        access.name_limits = {what: names for what, names in allowed.items() if ANY not in names}
        if self.project is None:
            access.exported_projects = access.name_limits.get("project")
        return scope

    async def run(self, operation: Hashable, work: Callable[[], _Result]) -> _Result:
        """Do blocking work on a thread, when it is this caller's turn."""
        lane = Lane(operation, self.key.tenant, self.key.user or self.user)
        return await self.service.run(lane, work)

    def require_tenant_key(self) -> None:
        if self.key.user is not None:
            raise PermissionDenied("This needs a key for the whole tenant.")

    def require_writing(self) -> None:
        if not self.key.grants.write:
            raise PermissionDenied("This key is read-only.")


def _require_named(
    what: str, name: str | None, allowed: tuple[str, ...], own: str | None = None
) -> None:
    if name is not None and name != own and name not in allowed and ANY not in allowed:
        raise NotFound(f"This key has no such {what}.")


async def refuse_unknown_parameters(request: Request) -> None:
    """A misspelt filter must not silently give a wider answer, nor a repeat another user's."""
    declared = request.scope["route"].dependant.query_params
    query, names = request.query_params, {*(parameter.alias for parameter in declared), *_IDENTITY}
    if unknown := query.keys() - names:
        listed = ", ".join(sorted(names))
        raise InvalidInput(f"Unknown query parameter {min(unknown)[:60]!r}. Known: {listed}.")
    if any(len(query.getlist(name)) > 1 for name in _IDENTITY):
        raise InvalidInput("Name the user, the agent and the project once each.")


async def _caller(
    request: Request,
    # The gate has checked the key. This only makes the OpenAPI document ask for one.
    _key: Annotated[object, Depends(HTTPBearer(scheme_name="key", auto_error=False))],
    user: Annotated[
        str | None, Query(description="Whose memory; needed with a tenant's key.")
    ] = None,
    agent: Annotated[str | None, Query(description="Also reach this agent's memory.")] = None,
    project: Annotated[str | None, Query(description="Also reach this project's memory.")] = None,
    private_to_project: Annotated[
        bool, Query(description="Keep what is written for the user to that project.")
    ] = False,
) -> Caller:
    authenticated: Caller = request.scope["caller"]
    return replace(
        authenticated,
        user=user,
        agent=agent,
        project=project,
        private_to_project=private_to_project,
    )


CurrentCaller = Annotated[Caller, Depends(_caller)]

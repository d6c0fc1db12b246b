"""Who is calling: a key, and the user, agent and project that the request names."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated

from fastapi import Depends, Query, Request

from wellkept import Memory, Scope
from wellkept._server.gate import AuthenticatedRequest
from wellkept._stores.keys import ANY, Key
from wellkept.errors import InvalidInput, NotFound, PermissionDenied

_IDENTITY = ("user", "agent", "project")


@dataclass(frozen=True)
class Caller:
    authenticated: AuthenticatedRequest
    user: str | None
    agent: str | None
    project: str | None

    @property
    def key(self) -> Key:
        return self.authenticated.key

    @property
    def memory(self) -> Memory:
        return self.authenticated.service.memory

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
        return self.memory.user(user, key.tenant, self.agent, self.project, key.grants)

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


def refuse_unknown_parameters(request: Request, known: Iterable[str]) -> None:
    """A misspelt filter must not silently give a wider answer, nor a repeat another user's."""
    query, names = request.query_params, {*known, *_IDENTITY}
    if unknown := query.keys() - names:
        listed = ", ".join(sorted(names))
        raise InvalidInput(f"Unknown query parameter {min(unknown)[:60]!r}. Known: {listed}.")
    if any(len(query.getlist(name)) > 1 for name in _IDENTITY):
        raise InvalidInput("Name the user, the agent and the project once each.")


async def refuse_undeclared_parameters(request: Request) -> None:
    declared = request.scope["route"].dependant.query_params
    refuse_unknown_parameters(request, (parameter.alias for parameter in declared))


async def _caller(
    request: Request,
    user: Annotated[
        str | None, Query(description="Whose memory; needed with a tenant's key.")
    ] = None,
    agent: Annotated[str | None, Query(description="Also reach this agent's memory.")] = None,
    project: Annotated[str | None, Query(description="Also reach this project's memory.")] = None,
) -> Caller:
    return Caller(request.scope["authenticated"], user, agent, project)


CurrentCaller = Annotated[Caller, Depends(_caller)]

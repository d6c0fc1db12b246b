"""Making, listing and revoking keys, for an operator."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from datetime import datetime

from wellkept._core.grants import Grants
from wellkept._core.plain import to_plain
from wellkept._core.records import Visibility
from wellkept._kinds.routes import RouteGroup
from wellkept._server.caller import Caller
from wellkept._stores.keys import Key
from wellkept.errors import PermissionDenied


@dataclass(frozen=True)
class KeyRights:
    id: str
    name: str | None
    tenant: str
    user: str | None
    read: Sequence[str]
    write: Sequence[str]
    moderate: bool
    projects: Sequence[str]
    agents: Sequence[str]
    operator: bool
    share_patterns: bool
    created_at: datetime


@dataclass(frozen=True)
class NewKey:
    secret: str  # it cannot be shown again
    key: KeyRights


def own_key(caller: Caller) -> KeyRights:
    """What the calling key is bound to, and may do."""
    return _rights(caller.key)


def create_key(
    caller: Caller,
    tenant: str,
    user: str | None = None,
    name: str | None = None,
    read: Sequence[Visibility] | None = None,
    write: Sequence[Visibility] | None = None,
    moderate: bool = False,
    share_patterns: bool = False,
    projects: Sequence[str] | None = None,
    agents: Sequence[str] | None = None,
    operator: bool = False,
) -> NewKey:
    """Make a key for any tenant, with no grant that the calling key lacks."""
    _require_manager(caller)
    own, usual = caller.key.grants, Grants()
    grants = Grants(
        read={*usual.read} & {*own.read} if read is None else read,
        write={*usual.write} & {*own.write} if write is None else write,
        moderate=moderate,
        learn_patterns=own.learn_patterns,
        share_patterns=share_patterns,
    )
    is_within = {*grants.read} <= {*own.read} and {*grants.write} <= {*own.write}
    if not is_within or moderate > own.moderate or share_patterns > own.share_patterns:
        raise PermissionDenied("A key cannot give a grant that it lacks. See GET /v1/key.")
    secret, key = caller.memory.keys.create(
        tenant,
        user=user,
        name=name,
        grants=grants,
        projects=projects,
        agents=agents,
        operator=operator,
    )
    return NewKey(secret, _rights(key))


def list_keys(
    caller: Caller, tenant: str | None = None, limit: int | None = None, offset: int = 0
) -> list[KeyRights]:
    """The keys of one tenant or of all, without their secrets."""
    _require_manager(caller)
    return [*map(_rights, caller.memory.keys.list(tenant=tenant)[offset:][:limit])]


def revoke_key(caller: Caller, key_id: str) -> None:
    """Delete a key. Every worker refuses it from its next request on."""
    _require_manager(caller)
    caller.memory.keys.revoke(key_id)


def _require_manager(caller: Caller) -> None:
    if not caller.key.operator:
        raise PermissionDenied("This needs an operator's key.")
    if not caller.key.manages_keys:  # an earlier release's, or the inspector's one-time link
        raise PermissionDenied("This key may not manage keys. Ask for a new operator's key.")


def _rights(key: Key) -> KeyRights:
    described = {**to_plain(key), **to_plain(key.grants)}
    return KeyRights(**{field.name: described[field.name] for field in fields(KeyRights)})


_route = RouteGroup("Admin", lambda caller: caller)

ROUTES = (
    _route("GET /key", own_key),
    _route("POST /keys", create_key, keeps_answer=False),
    _route("GET /keys", list_keys),
    _route("DELETE /keys/{key_id}", revoke_key),
)

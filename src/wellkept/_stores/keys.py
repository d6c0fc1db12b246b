"""API keys. Only a key's hash is stored, in an audience of its tenant that no scope can read."""

from __future__ import annotations

import base64
import builtins
import hashlib
import re
import secrets
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from wellkept._core import checks
from wellkept._core.grants import Grants
from wellkept._core.kinds import RecordKind
from wellkept._core.payloads import (
    CommonPayload,
)
from wellkept._core.plain import to_plain
from wellkept._core.records import Audience, Record
from wellkept._runtime.access import transaction
from wellkept._runtime.runtime import Runtime
from wellkept._runtime.writer import Writer
from wellkept._storage.query import Filters, Query
from wellkept.errors import InvalidInput, NotFound

ANY = "*"

_KIND = "api_key"
# The tenant is part of the key, so that looking one up stays inside that tenant.
_FORM = re.compile(r"wk_([A-Za-z0-9_-]+)_[0-9a-f]{48}")


class KeyPayload(CommonPayload, kw_only=True, frozen=True):
    name: str | None
    user: str | None
    grants: dict[str, Any]  # the arguments of `Grants`
    projects: tuple[str, ...]
    agents: tuple[str, ...]
    operator: bool


API_KEY = RecordKind(name="api_key", payload=KeyPayload, sends_events=False, restore=None)


@dataclass(frozen=True, slots=True, kw_only=True)
class Key:
    id: str
    name: str | None
    tenant: str
    user: str | None  # None for a tenant key, which names the user in each request
    grants: Grants
    projects: tuple[str, ...]  # that it may name; "*" is any
    agents: tuple[str, ...]
    operator: bool  # may read every tenant's metrics
    created_at: datetime


class Keys:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime

    def create(
        self,
        tenant: str,
        *,
        user: str | None = None,
        name: str | None = None,
        grants: Grants | None = None,
        projects: Collection[str] | None = None,
        agents: Collection[str] | None = None,
        operator: bool = False,
    ) -> tuple[str, Key]:
        """Return the secret, which cannot be shown again, and the key's description.

        Unless told otherwise, a user's key may name no project or agent, and a tenant's key any.
        """
        check = self._runtime.check
        default = (ANY,) if user is None else ()
        if not isinstance(grants, Grants | None):
            raise InvalidInput("grants must be a Grants.")
        if operator and user is not None:
            raise InvalidInput("An operator's key cannot be bound to a user.")
        data = {
            "name": check.optional_id(name, "name"),
            "user": check.optional_id(user, "user"),
            "grants": to_plain(grants or Grants()),
            "projects": check.ids(default if projects is None else projects, "projects"),
            "agents": check.ids(default if agents is None else agents, "agents"),
            "operator": checks.flag(operator, "operator"),
        }
        prefix = base64.urlsafe_b64encode(check.id(tenant, "tenant").encode()).decode().rstrip("=")
        secret = f"wk_{prefix}_{secrets.token_hex(24)}"
        with transaction(self._runtime, None, keys_audience(tenant)) as writer:
            return secret, _to_key(writer.create(_KIND, key=_hash(secret), parent=user, data=data))

    def list(self, *, tenant: str | None = None) -> builtins.list[Key]:
        return [_to_key(record) for record in self._find(tenant, {})]

    def revoke(self, id: str, *, tenant: str | None = None) -> None:
        """Delete a key. Every worker refuses it from its next request on."""
        found = self._find(tenant, {"ids": [self._runtime.check.id(id, "id")]})
        if not found:
            raise NotFound("There is no key with that id. See `wellkept keys list`.")
        with transaction(self._runtime, None, found[0].audience) as writer:
            writer.delete(found[0])

    def _verify(self, secret: str) -> Key | None:
        if not (match := _FORM.fullmatch(secret)):
            return None
        try:
            tenant = base64.urlsafe_b64decode(match[1] + "==").decode()
            found = self._find(tenant, {"key": _hash(secret)})
        except ValueError:  # not base64, not UTF-8 or not an id, so not a key of ours
            return None
        return _to_key(found[0]) if found else None

    def _find(self, tenant: str | None, filters: Filters) -> builtins.list[Record]:
        with self._runtime.backend.read() as tables:
            if tenant is None:
                places = [
                    one for one in tables.audiences.list() if one == keys_audience(one.tenant)
                ]
            else:
                places = [keys_audience(self._runtime.check.id(tenant, "tenant"))]
            queries = (Query([place], {**filters, "kind": _KIND}) for place in places)
            return [record for query in queries for record in tables.records.find(query)]


def keys_audience(tenant: str) -> Audience:
    return Audience(tenant, "tenant", "keys")


def keys_of(writer: Writer, own: Audience) -> list[Record]:
    """The keys that are bound to the user whose audience this is."""
    return writer.on(keys_audience(own.tenant)).find(_KIND, parent=own.name)


def _hash(secret: str) -> str:
    # The secret is 192 random bits, so a slow hash would add nothing.
    return hashlib.sha256(secret.encode()).hexdigest()


def _to_key(record: Record) -> Key:
    data = record.data
    return Key(
        id=record.id,
        name=data["name"],
        tenant=record.audience.tenant,
        user=data["user"],
        grants=Grants(**data["grants"]),
        projects=tuple(data["projects"]),
        agents=tuple(data["agents"]),
        operator=data["operator"],
        created_at=record.recorded_at,
    )

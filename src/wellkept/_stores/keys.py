"""API keys. Only a key's hash is stored, in an audience of its tenant that no scope can read."""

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
from wellkept._core.advice import see
from wellkept._core.grants import Grants
from wellkept._core.kinds import RecordKind
from wellkept._core.payloads import CommonPayload
from wellkept._core.plain import to_plain
from wellkept._core.records import Audience, Record
from wellkept._runtime.access import transaction
from wellkept._runtime.runtime import Runtime
from wellkept._runtime.writer import Writer
from wellkept._storage.query import Filters, Query
from wellkept._stores.results import as_result
from wellkept.errors import InvalidInput, NotFound

ANY = "*"

# The tenant is part of the key, so that looking one up stays inside that tenant.
_FORM = re.compile(r"wk_([A-Za-z0-9_-]+)_[0-9a-f]{48}")


class KeyPayload(CommonPayload, kw_only=True, frozen=True):
    name: str | None
    user: str | None
    grants: dict[str, Any]  # the arguments of `Grants`
    projects: tuple[str, ...]
    agents: tuple[str, ...]
    operator: bool
    # An operator's key of an earlier release was given out for metrics, and gains no more power.
    manages_keys: bool = False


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
    manages_keys: bool = False  # may make, list and revoke any tenant's keys over HTTP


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
        payload = KeyPayload(
            name=check.optional_id(name, "name"),
            user=check.optional_id(user, "user"),
            grants=to_plain(grants or Grants()),
            projects=tuple(check.ids(default if projects is None else projects, "projects")),
            agents=tuple(check.ids(default if agents is None else agents, "agents")),
            operator=checks.flag(operator, "operator"),
            manages_keys=operator,
        )
        prefix = base64.urlsafe_b64encode(check.id(tenant, "tenant").encode()).decode().rstrip("=")
        secret = f"wk_{prefix}_{secrets.token_hex(24)}"
        with transaction(self._runtime, None, keys_audience(tenant)) as writer:
            record = writer.create(API_KEY.name, key=_hash(secret), parent=user, payload=payload)
        return secret, _to_key(record)

    def list(self, *, tenant: str | None = None) -> builtins.list[Key]:
        return [_to_key(record) for record in _find(self._runtime, tenant, {})]

    def revoke(self, id: str, *, tenant: str | None = None) -> None:
        """Delete a key. Every worker refuses it from its next request on."""
        found = _find(self._runtime, tenant, {"ids": [self._runtime.check.id(id, "id")]})
        if not found:
            listing = see("`wellkept keys list`", http="GET /v1/keys")
            raise NotFound(f"There is no key with that id.{listing}")
        with transaction(self._runtime, None, found[0].audience) as writer:
            writer.delete(found[0])


def verify_key(runtime: Runtime, secret: str) -> Key | None:
    """The key that has this secret, if there is one."""
    if not (match := _FORM.fullmatch(secret)):
        return None
    try:
        tenant = base64.urlsafe_b64decode(match[1] + "==").decode()
        found = _find(runtime, tenant, {"key": _hash(secret)})
    except ValueError:  # not base64, not UTF-8 or not an id, so not a key of ours
        return None
    return _to_key(found[0]) if found else None


def _find(runtime: Runtime, tenant: str | None, filters: Filters) -> list[Record]:
    with runtime.backend.read() as tables:
        if tenant is None:
            stored = tables.audiences.list()
            audiences = [found for found in stored if found == keys_audience(found.tenant)]
        else:
            audiences = [keys_audience(runtime.check.id(tenant, "tenant"))]
        queries = (Query([audience], {**filters, "kind": API_KEY.name}) for audience in audiences)
        return [record for query in queries for record in tables.records.find(query)]


def keys_audience(tenant: str) -> Audience:
    return Audience(tenant, "tenant", "keys")


def keys_of(writer: Writer, own: Audience) -> list[Record]:
    """The keys that are bound to the user whose audience this is."""
    return writer.on(keys_audience(own.tenant)).find(API_KEY.name, parent=own.name)


def _hash(secret: str) -> str:
    # The secret is 192 random bits, so a slow hash would add nothing.
    return hashlib.sha256(secret.encode()).hexdigest()


def _to_key(record: Record) -> Key:
    payload = API_KEY.read(record)
    grants = Grants(**payload.grants)
    return as_result(Key, record, payload, tenant=record.audience.tenant, grants=grants)

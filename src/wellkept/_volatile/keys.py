"""The names of keys in Redis.

    wellkept:v1:<database>:<tenant>:<audience>:notes:<session>
    wellkept:v1:<database>:<tenant>:<audience>:value:<version>

What a user keeps to one project has `<audience>:project:<project>` in place of `<audience>`.
Ids appear only as digests of one length. So no id can pass for another, or for a pattern.
"""

from wellkept._core.plain import digest
from wellkept._core.records import GLOBAL, Audience, new_id
from wellkept._storage.contract import Backend

_LAYOUT = "v1"  # a release that changes the keys or their contents takes the next one
_NAMESPACE = "redis_namespace"


def stored_namespace(backend: Backend) -> str | None:
    with backend.read() as tables:
        return tables.get_meta(_NAMESPACE)


class RedisKeys:
    def __init__(self, backend: Backend) -> None:
        self._root = f"wellkept:{_LAYOUT}:{_namespace(backend)}"

    def tenant(self, tenant: str) -> str:
        return f"{self._root}:{digest(tenant)}:"

    def audience(self, audience: Audience) -> str:
        name = digest(audience.tenant, audience.visibility, audience.name)
        within = f"project:{digest(audience.project)}:" if audience.project else ""
        return f"{self.tenant(audience.tenant)}{name}:{within}"

    def private_to(self, tenant: str, project: str) -> str:
        """A pattern for what any user keeps to that project."""
        return f"{self.tenant(tenant)}*:project:{digest(project)}:*"

    def notes(self, own: Audience, session: str) -> str:
        return f"{self.audience(own)}notes:{digest(session)}"

    def value(self, audience: Audience, version: str) -> str:
        return f"{self.audience(audience)}value:{digest(version)}"

    def values(self, tenant: str) -> str:
        """A pattern for all of a tenant's values."""
        return f"{self.tenant(tenant)}*:value:*"

    def limit(self, key: str) -> str:
        return f"{self._root}:limit:{digest(key)}"

    def channel(self, number: int) -> str:
        """Redis's numbered databases share their channels, so the name holds the number."""
        return f"{self._root}:events:{number}"


def _namespace(backend: Backend) -> str:
    """Kept in the database, since its workers may reach it by different URLs."""
    name = stored_namespace(backend)
    if name is None:
        with backend.write(GLOBAL) as tables:
            name = tables.get_meta(_NAMESPACE) or new_id()
            tables.set_meta(_NAMESPACE, name)
    return name

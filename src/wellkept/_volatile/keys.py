"""The names of keys in Redis.

    wellkept:v1:<database>:<tenant>:<audience>:notes:<session>
    wellkept:v1:<database>:<tenant>:<audience>:value:<version>

Ids appear only as digests of one length. So no id can pass for another, or for a pattern.
"""

from wellkept._core.plain import digest
from wellkept._core.records import GLOBAL, Audience, Author, new_id
from wellkept._storage.contract import Backend

_LAYOUT = "v1"  # a release that changes the keys or their contents takes the next one
_NAMESPACE = "redis_namespace"


def stored_namespace(backend: Backend) -> str | None:
    with backend.read() as tables:
        return tables.get_meta(_NAMESPACE)


class Keys:
    def __init__(self, backend: Backend) -> None:
        self._root = f"wellkept:{_LAYOUT}:{_namespace(backend)}"

    def tenant(self, tenant: str) -> str:
        return f"{self._root}:{digest(tenant)}:"

    def audience(self, audience: Audience) -> str:
        return f"{self.tenant(audience.tenant)}{digest(*audience)}:"

    def notes(self, author: Author, session: str) -> str:
        own = Audience(author.tenant, "user", author.user)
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

"""The server's limits."""

from collections.abc import Set
from dataclasses import dataclass

from wellkept._core.environment import check_types, defaults_from_environment
from wellkept.errors import InvalidInput


@dataclass(frozen=True, kw_only=True)
@defaults_from_environment("WELLKEPT_")
class ServerSettings:
    """A value that is not given comes from `WELLKEPT_<NAME>`, else from its default."""

    allowed_hosts: Set[str] = frozenset()  # besides localhost and IP addresses; "*" is any
    allowed_origins: Set[str] = frozenset()  # of other sites whose pages may call the API
    max_body_bytes: int = 8 * 2**20
    max_upload_bytes: int = 512 * 2**20
    requests_per_minute: int = 6000  # for each key; 0 is no limit
    idempotency_ttl: float = 86_400.0
    busy_requests: int = 2  # beyond these, only a tenant that has none may start one
    max_waiting_requests: int = 256  # of one tenant, for one route
    queue_timeout: float = 10.0
    client_timeout: float = 30.0

    def __post_init__(self) -> None:
        check_types(self)
        for name in ("busy_requests", "max_waiting_requests", "queue_timeout", "client_timeout"):
            if not getattr(self, name):
                raise InvalidInput(f"{name} must be above 0.")

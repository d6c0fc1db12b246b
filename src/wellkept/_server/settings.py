"""The server's limits."""

from collections.abc import Set
from dataclasses import dataclass

from wellkept._core.environment import check_types, defaults_from_environment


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

    def __post_init__(self) -> None:
        check_types(self)

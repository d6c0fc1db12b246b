"""What a scope may do."""

from collections.abc import Collection
from dataclasses import dataclass

from wellkept._core import checks
from wellkept._core.records import VISIBILITIES
from wellkept.errors import InvalidInput


@dataclass(frozen=True)
class Grants:
    """The visibilities that a scope reads and writes, and its other rights."""

    read: Collection[str] = frozenset(VISIBILITIES)
    write: Collection[str] = frozenset({"user", "project", "agent"})
    moderate: bool = False  # may forget and change what others wrote to a shared audience
    learn_patterns: bool = True
    share_patterns: bool = False

    def __post_init__(self) -> None:
        for name in ("read", "write"):
            given: object = getattr(self, name)
            if isinstance(given, str) or not isinstance(given, Collection):
                raise InvalidInput(f"{name} must be a set of visibilities, such as {{'user'}}.")
            chosen = (
                checks.choice(visibility, f"Each of {name}", VISIBILITIES) for visibility in given
            )
            object.__setattr__(self, name, frozenset(chosen))
        for name in ("moderate", "learn_patterns", "share_patterns"):
            checks.flag(getattr(self, name), name)

"""What a check has to say. Findings hold counts and ids, never stored text."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

Status = Literal["ok", "repaired", "warning", "problem"]

REPAIR = "Run `wellkept doctor` with no --dry-run, where it can write, to repair it."
RESTORE = (
    "Stop whatever writes to it. Restore a backup, or copy what can still be read to a new file "
    "with `wellkept doctor --salvage NEW.db`."
)
_IDS_SHOWN = 5


@dataclass(frozen=True, slots=True)
class Finding:
    check: str
    status: Status
    message: str
    advice: str | None = None


def fault(check: str, message: str, *, repaired: bool, advice: str | None = None) -> Finding:
    """Of something that can be repaired. `advice` is for afterwards."""
    if repaired:
        return Finding(check, "repaired", message, advice)
    return Finding(check, "problem", message, REPAIR)


def some_of(ids: Sequence[str]) -> str:
    return ", ".join(ids[:_IDS_SHOWN]) + (" and more" if len(ids) > _IDS_SHOWN else "")

"""What a caller asks of one import."""

from collections.abc import Sequence
from dataclasses import dataclass

from wellkept._transfer.options import MAX_BYTES, DateOrder, Progress


@dataclass(frozen=True, slots=True, kw_only=True)
class ImportOptions:
    """The arguments of `Scope.import_`."""

    name: str | None = None  # of a stream
    account: str | None = None
    me: str | Sequence[str] | None = None
    session: str | None = None
    date_order: DateOrder | None = None
    encoding: str | None = None
    max_bytes: int = MAX_BYTES
    dry_run: bool = False
    progress: Progress | None = None
    prune: bool = False
    restore_forgotten: bool = False
    all_shared: bool = False  # reaches projects and agents beyond the scope's: for trusted files

"""The driver's errors as ours, with advice and with neither a password nor content."""

import psycopg

from wellkept._storage.contract import Locked
from wellkept._storage.damage import SEE_DOCTOR
from wellkept._storage.postgres.address import Address
from wellkept._storage.postgres.silence import NoAnswer
from wellkept.errors import DamagedDatabase, StorageError

_LOST = "The connection was lost; the next call connects again."
_SILENT = "The server stopped answering. Check that it is not suspended or overloaded."
HELD_TOO_LONG = "Another writer held it for too long; try again, or raise `lock_timeout`."
_CORRUPT = f"Its files are damaged. {SEE_DOCTOR}"
# By SQLSTATE, or by its first two characters.
_ADVICE = {
    "08": _LOST,
    "25006": "The server is read-only. Connect to the primary.",
    "40": "Nothing was changed; try again.",
    "42501": (
        "Grant the role CREATE on the database, or make it own the schema and its tables. "
        "With pgvector, it also needs USAGE on the schema that holds the extension."
    ),
    "42703": "A column is missing. Restore a backup.",
    "42P01": f"A table is missing. {SEE_DOCTOR}",
    "53100": "Free some disk space on the server and try again.",
    "53": "The server is short of memory or connections. See its log.",
    "55P03": HELD_TOO_LONG,
    "57014": "The server cancelled the statement. Check its `statement_timeout`.",
    "57": _LOST,
    "58030": "Check the server's disk and its free space.",
    "58P01": _CORRUPT,
    "XX001": _CORRUPT,
    "XX002": _CORRUPT,
}


class TableMissing(DamagedDatabase):
    """A statement named a table that is not there."""


class ReadOnly(StorageError):
    """The server is a standby, or is set to refuse writes."""


_KINDS: dict[str | None, type[StorageError]] = {
    "25006": ReadOnly,
    "42P01": TableMissing,
    "55P03": Locked,
    **dict.fromkeys(("42703", "58P01", "XX001", "XX002"), DamagedDatabase),
}


def is_lost(error: psycopg.Error) -> bool:
    return _advice(error) == _LOST


def cannot_connect(address: Address, error: psycopg.Error) -> StorageError:
    reason = address.without_secrets(str(error)).partition("\n")[0].rpartition("failed: ")[2]
    return StorageError(
        f"Cannot connect to {address}: {' '.join(reason.split()).rstrip('.')}. "
        "Check the URL, and that the server is running."
    )


def cannot_use(address: Address, error: psycopg.Error, *, committing: bool) -> StorageError:
    code = f" ({type(error).__name__}, {error.sqlstate})" if error.sqlstate else ""
    is_in_doubt = committing and _advice(error) in (_LOST, _SILENT)
    doubt = " The write may or may not have been saved." if is_in_doubt else ""
    kind = _KINDS.get(error.sqlstate, StorageError)
    return kind(f"Cannot use {address}{code}. {_advice(error)}{doubt}")


def _advice(error: psycopg.Error) -> str:
    if isinstance(error, NoAnswer):
        return _SILENT
    code = error.sqlstate or ("08" if isinstance(error, psycopg.OperationalError) else "")
    return _ADVICE.get(code) or _ADVICE.get(code[:2], "See the server's log.")

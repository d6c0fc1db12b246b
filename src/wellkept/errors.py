"""Every error that wellkept raises derives from `WellkeptError`."""

from wellkept._core.secrets import redact as _redact

__all__ = [
    "Conflict",
    "DamagedDatabase",
    "EmbedderError",
    "IncompatibleDatabase",
    "InvalidInput",
    "LimitExceeded",
    "MissingExtra",
    "ModelError",
    "NotFound",
    "PermissionDenied",
    "StorageError",
    "StoreDisabled",
    "WellkeptError",
    "WellkeptWarning",
]


class WellkeptError(Exception):
    """The base of all our errors."""

    def __init__(self, *args: object) -> None:
        # Some messages quote a path or a name, and errors end up in logs.
        super().__init__(*(_redact(arg) if isinstance(arg, str) else arg for arg in args))


class InvalidInput(WellkeptError, ValueError):
    """An argument, setting or file is wrong. Nothing was changed."""


class LimitExceeded(InvalidInput):
    """An input is larger or deeper than the limit that the message names."""


class StoreDisabled(InvalidInput):
    """The store is switched off in the settings."""


class NotFound(WellkeptError, LookupError):
    """No such record exists, or this scope may not read it. The two look the same."""


class PermissionDenied(WellkeptError):
    """The scope's grants do not allow this."""


class Conflict(WellkeptError):
    """The stored state does not allow this, or another writer got there first."""


class StorageError(WellkeptError):
    """The database could not be opened, read or written."""


class IncompatibleDatabase(StorageError):
    """The database is not ours, or a newer release wrote it. It was left untouched."""


class DamagedDatabase(StorageError):
    """Part of the database is corrupt or missing. Trying again will not help."""


class EmbedderError(WellkeptError):
    """The embedder could not be loaded or gave no usable vectors."""


class ModelError(WellkeptError):
    """The chat model could not be reached or gave no usable reply."""


class MissingExtra(WellkeptError, ImportError):
    """An optional dependency is not installed."""


class WellkeptWarning(UserWarning):
    """Work goes on in a reduced form, such as search by keywords alone."""

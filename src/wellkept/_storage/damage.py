"""Errors for stored data that is not as we wrote it."""

from wellkept.errors import DamagedDatabase

# What decoding raises when a stored value has changed under us.
UNDECODABLE = (ValueError, TypeError, OverflowError, IndexError, RecursionError)

SEE_DOCTOR = "Run `wellkept doctor`, or restore a backup."


def damaged(what: str, how: str) -> DamagedDatabase:
    return DamagedDatabase(f"{what} is damaged: {how}. {SEE_DOCTOR}")

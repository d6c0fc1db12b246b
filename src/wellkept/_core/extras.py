"""Imports of optional dependencies."""

from collections.abc import Iterator
from contextlib import contextmanager

from wellkept.errors import MissingExtra


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Wrap import statements, so that a missing package names its install command."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise MissingExtra(
            f"The package '{error.name}' is not installed. "
            f"Install it with: pip install 'wellkept[{extra}]'"
        ) from error

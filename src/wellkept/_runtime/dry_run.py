"""A dry run does the real work, in a transaction that is then undone."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress

from wellkept._runtime.writer import Writer


class _Undo(Exception):
    pass


@contextmanager
def rolled_back_if(dry_run: bool, transaction: AbstractContextManager[Writer]) -> Iterator[Writer]:
    with suppress(_Undo), transaction as writer:
        yield writer
        if dry_run:
            raise _Undo

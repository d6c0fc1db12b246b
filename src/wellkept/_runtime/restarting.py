"""Writes that learn only on the way which audiences they must lock.

A transaction takes all its locks at its start, so that none can deadlock. To get a further one, it
is rolled back and starts over.
"""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import NewType, TypeVar

from wellkept._core.records import Audience
from wellkept._runtime.writer import NotLocked, Writer

# Code that may reach any audience asks for this type, so that it cannot be given a plain writer.
RestartableWriter = NewType("RestartableWriter", Writer)

_Result = TypeVar("_Result")


class Restartable:
    def __init__(
        self, begin: Callable[[*tuple[Audience, ...]], AbstractContextManager[Writer]]
    ) -> None:
        """`begin` opens a transaction that also locks the audiences that it is given."""
        self._begin = begin
        self._further: set[Audience] = set()  # kept between runs: the next batch needs them too

    def run(self, work: Callable[[RestartableWriter], _Result]) -> _Result:
        """Commit `work` once. It may be called again, so it must change only the database."""
        while True:
            try:
                with self._begin(*sorted(self._further)) as writer:
                    return work(RestartableWriter(writer))
            except NotLocked as missing:
                self._further |= missing.audiences

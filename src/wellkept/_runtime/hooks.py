"""Lets `_learning` queue its jobs when a session changes, though the stores lie below it."""

from collections.abc import Callable

from wellkept._core.records import Record
from wellkept._runtime.access import Access
from wellkept._runtime.runtime import Runtime
from wellkept._runtime.writer import Writer


class SessionHooks:
    """Called inside the transaction that stored new messages, or wrote an extractive summary."""

    def __init__(self, _runtime: Runtime) -> None:
        self.on_messages: list[Callable[[Access, Writer, list[Record]], None]] = []
        self.on_summary: list[Callable[[Writer, Record], None]] = []

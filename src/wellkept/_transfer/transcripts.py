"""Reading a coding client's transcript without storing it."""

from collections.abc import Iterator
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path

from wellkept._transfer.detection import read_items
from wellkept._transfer.items import FileReading, Transcript
from wellkept._transfer.options import MAX_BYTES
from wellkept._transfer.report import Tally
from wellkept._transfer.sources import Unreadable, find_sources
from wellkept._transfer.texts import TextReader
from wellkept._transfer.times import TimeParser


def read_transcripts(path: Path, tally: Tally) -> Iterator[Transcript]:
    """Those in a file that have any dialogue. `tally` is told what was skipped or broken."""
    with ExitStack() as closing:
        for source in find_sources(closing, path, None, MAX_BYTES).files:
            reading = FileReading(source=source, tally=tally, times=TimeParser(None))
            try:
                for item in read_items(TextReader("utf-8", None).read(source, tally), reading):
                    if isinstance(item, Transcript) and item.messages:
                        yield replace(item, directory=item.directory or _gemini_project(path))
            except Unreadable as error:
                reading.problem("", error)


def _gemini_project(path: Path) -> str | None:
    """Newer versions name the project's folder in a file beside `chats/`."""
    with suppress(FileNotFoundError, NotADirectoryError):
        return (path.parent.parent / ".project_root").read_text(errors="replace").strip() or None
    return None

"""Reading a coding client's transcript without storing it."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from wellkept._transfer.detection import read_items
from wellkept._transfer.items import FileReading, Transcript
from wellkept._transfer.options import MAX_BYTES
from wellkept._transfer.report import Tally
from wellkept._transfer.sources import open_sources
from wellkept._transfer.texts import TextReader
from wellkept._transfer.times import TimeParser


def read_transcripts(path: Path, tally: Tally) -> Iterator[Transcript]:
    """Those in a file that have any dialogue. `tally` is told what was skipped or broken."""
    with open_sources(path, None, MAX_BYTES) as sources:
        for found in sources.files:
            source = replace(found, document=None)  # read as text, whatever it looks like
            reading = FileReading(source=source, tally=tally, times=TimeParser(None))
            for item in read_items(reading, TextReader("utf-8", None)):
                if isinstance(item, Transcript) and item.messages:
                    yield replace(item, directory=item.directory or _gemini_project(path))


def _gemini_project(path: Path) -> str | None:
    """Newer versions name the project's folder in a file beside `chats/`."""
    with suppress(FileNotFoundError, NotADirectoryError):
        return (path.parent.parent / ".project_root").read_text(errors="replace").strip() or None
    return None

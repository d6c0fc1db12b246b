"""Opening an import's files as text."""

from collections.abc import Callable, Iterator

from wellkept._runtime.runtime import Runtime
from wellkept._transfer.decoding import checked_encoding, decoded
from wellkept._transfer.report import Tally
from wellkept._transfer.restoring.reading import ExportFile
from wellkept._transfer.sources import Source
from wellkept.errors import InvalidInput

Progress = Callable[[float], None]  # is told the fraction done


class Texts:
    """Also tells of the progress through them."""

    def __init__(self, encoding: str | None, progress: Progress | None) -> None:
        if progress is not None and not callable(progress):
            raise InvalidInput("progress must be a function.")
        self._encoding = None if encoding is None else checked_encoding(encoding)
        self._progress = progress or (lambda _done: None)
        self._done = self._stage_end = self._share_of_byte = 0.0

    def next_stage(self, size: int, ends_at: float) -> None:
        self._done, self._stage_end = self._stage_end, ends_at
        self._share_of_byte = (ends_at - self._done) / max(size, 1)
        self._progress(self._done)

    def read(self, source: Source, tally: Tally) -> Iterator[str]:
        def guessed() -> None:
            tally.repaired["files that are not UTF-8 read as Windows-1252"] += 1

        return decoded(self._chunks(source), self._encoding, guessed)

    def export_file(self, source: Source, runtime: Runtime) -> ExportFile:
        def read() -> Iterator[str]:
            # In a file that we wrote, a stray byte is damage and not an accent.
            return decoded(self._chunks(source), self._encoding, None)

        return ExportFile(source.name, read, runtime.settings)

    def _chunks(self, source: Source) -> Iterator[bytes]:
        for chunk in source.chunks():
            self._progress(min(self._done, self._stage_end))
            self._done += len(chunk) * self._share_of_byte
            yield chunk

"""Opening an import's files as text."""

from collections.abc import Iterator

from wellkept._core.advice import option
from wellkept._runtime.runtime import Runtime
from wellkept._transfer import decoding
from wellkept._transfer.options import Progress
from wellkept._transfer.report import Tally
from wellkept._transfer.restoring.reading import ExportFile
from wellkept._transfer.sources import Source
from wellkept.errors import InvalidInput


class TextReader:
    """Reads sources as text, and reports the progress through them."""

    def __init__(self, encoding: str | None, progress: Progress | None) -> None:
        if progress is not None and not callable(progress):
            raise InvalidInput("progress must be a function.")
        self._given = None if encoding is None else decoding.checked_encoding(encoding)
        self._detected: dict[Source, str] = {}
        self._progress = progress or (lambda _done: None)
        self._done = self._stage_end = self._share_of_byte = 0.0

    def next_stage(self, size: int, ends_at: float) -> None:
        self._done, self._stage_end = self._stage_end, ends_at
        self._share_of_byte = (ends_at - self._done) / max(size, 1)
        self._progress(self._done)

    def read(self, source: Source, tally: Tally) -> Iterator[str]:
        encoding, chunks = self._encoding(source), self.chunks(source)
        if self._given:
            pieces = decoding.decode(chunks, encoding)
        elif encoding == decoding.WESTERN:
            pieces = decoding.decode_western(chunks)
        else:  # a stray byte becomes a lone surrogate, which `repair` replaces and counts
            pieces = decoding.decode(chunks, encoding, "surrogateescape")
        must_report = not self._given and encoding not in decoding.UNICODE
        for piece in pieces:
            if must_report and not piece.isascii():
                remedy = f"if that is wrong, give {option('encoding')}"
                tally.repaired[f"files read as {encoding}; {remedy}"] += 1
                must_report = False
            yield piece

    def export_file(self, source: Source, runtime: Runtime) -> ExportFile:
        def read() -> Iterator[str]:
            encoding = self._encoding(source)
            # In a file that we wrote, a stray byte is damage and not an accent.
            is_known = self._given or encoding in decoding.UNICODE
            yield from decoding.decode(self.chunks(source), encoding if is_known else "utf-8")

        return ExportFile(source.name, read, runtime.settings)

    def _encoding(self, source: Source) -> str:
        if source not in self._detected:
            self._detected[source] = decoding.detect_encoding(source.chunks())
        found = self._detected[source]
        return found if found in decoding.WITH_BYTE_ORDER_MARK else self._given or found

    def chunks(self, source: Source) -> Iterator[bytes]:
        for chunk in source.chunks():
            self._progress(min(self._done, self._stage_end))
            self._done += len(chunk) * self._share_of_byte
            yield chunk

"""Bytes as text. chardet names the encoding, and Python's codecs decode."""

import codecs
import io
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from wellkept._core.advice import option
from wellkept._transfer.json_stream import LONGEST_RECORD
from wellkept._transfer.sources import Unreadable
from wellkept.errors import InvalidInput

WESTERN = "cp1252"
WITH_BYTE_ORDER_MARK = ("utf-8-sig", "utf-16", "utf-32")
UNICODE = (*WITH_BYTE_ORDER_MARK, "utf-8", "utf-16-le", "utf-16-be")
# One encoding for each script. Given all the Latin ones, chardet misreads many short files.
_LEGACY = ("ascii", WESTERN, "cp1251", "cp1253", "cp1255", "cp1256", "cp932", "cp949", "gb18030")
_LEAST_CONFIDENCE = 0.1  # below it, chardet takes one accented word for Greek or Russian
_CHUNKS_EXAMINED = 16


def checked_encoding(name: object) -> str:
    try:
        io.TextIOWrapper(io.BytesIO(), encoding=str(name))
    except (LookupError, ValueError):
        raise InvalidInput("encoding must name a text encoding, such as cp1251.") from None
    return str(name)


def detect_encoding(chunks: Iterable[bytes]) -> str:
    import chardet

    # A file's first accent may come late, and chunks of ASCII say nothing about it.
    telling = (chunk for n, chunk in enumerate(chunks) if n == 0 or not chunk.isascii())
    sample = b"".join(islice(telling, _CHUNKS_EXAMINED))
    found = chardet.detect(
        sample, max_bytes=len(sample) + 1, include_encodings=UNICODE + _LEGACY, prefer_superset=True
    )
    name = found["encoding"] if found["confidence"] >= _LEAST_CONFIDENCE else None
    return codecs.lookup(name or WESTERN).name


def decode(chunks: Iterable[bytes], encoding: str, errors: str = "strict") -> Iterator[str]:
    """The text in pieces, with `\\n` for every line end and no byte-order mark."""
    decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(encoding)(errors), True)
    started = False
    for chunk in chain(chunks, [b""]):
        try:
            text = decoder.decode(chunk, final=not chunk)
        except UnicodeError:
            raise Unreadable(
                f"It is not valid {encoding} text. Check {option('encoding')}."
            ) from None
        if text:
            yield text if started else text.lstrip("\ufeff")
            started = True


def decode_western(chunks: Iterable[bytes]) -> Iterator[str]:
    """A UTF-8 file with a few stray bytes passes for Windows-1252 too; ftfy reads both parts."""
    import ftfy

    not_ascii, rest = bytes(range(128, 256)).decode("sloppy-windows-1252"), ""
    for piece in decode(chunks, "sloppy-windows-1252"):
        text = rest + piece
        end = len(text.rstrip(not_ascii)) or len(text)  # it may end inside a UTF-8 character
        lines, rest = text[:end].split("\n"), text[end:]
        yield "\n".join(line if line.isascii() else ftfy.fix_encoding(line) for line in lines)
    if rest:
        yield ftfy.fix_encoding(rest)


def lines_of(pieces: Iterator[str]) -> Iterator[str]:
    rest = ""
    for piece in pieces:
        *whole, rest = (rest + piece).split("\n")
        yield from (line + "\n" for line in whole)
        if len(rest) > LONGEST_RECORD:
            raise Unreadable(f"It has a line of more than {LONGEST_RECORD:,} characters.")
    if rest:
        yield rest

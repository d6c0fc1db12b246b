"""Bytes as text, however an editor, a shell or a spreadsheet saved them."""

import codecs
import io
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain

from wellkept._transfer.sources import Unreadable
from wellkept.errors import InvalidInput

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8"),
)
_STRAY_BYTE = re.compile("[\udc80-\udcff]")
# Western text has an accent here and there. Other scripts fill whole words with high bytes.
_OTHER_SCRIPT = re.compile("[\udc80-\udcff]{4}")
_WINDOWS_1252 = {0xDC00 + n: bytes([n]).decode("cp1252", "replace") for n in range(128, 256)}


def checked_encoding(name: object) -> str:
    try:
        io.TextIOWrapper(io.BytesIO(), encoding=str(name))
    except (LookupError, ValueError):
        raise InvalidInput("encoding must name a text encoding, such as cp1251.") from None
    return str(name)


def decoded(
    chunks: Iterator[bytes], encoding: str | None, on_guess: Callable[[], None] | None
) -> Iterator[str]:
    """The text in pieces, with `\\n` for every line end and no byte-order mark."""
    first = next(chunks, b"")
    marked = next((name for mark, name in _MARKS if first.startswith(mark)), None)
    chosen = marked or encoding or _unmarked(first[:400])
    guessing = chosen == "utf-8" and not encoding and on_guess is not None
    decoder = codecs.getincrementaldecoder(chosen)("surrogateescape" if guessing else "strict")
    lines = io.IncrementalNewlineDecoder(decoder, translate=True)
    line, started, guessed = 1, False, False
    for chunk in chain([first], chunks, [b""]):
        try:
            text = lines.decode(chunk, final=not chunk)
        except UnicodeError:
            raise Unreadable(f"It is not valid {chosen} text. Check --encoding.") from None
        if guessing and not text.isascii() and _STRAY_BYTE.search(text):
            if run := _OTHER_SCRIPT.search(text):
                line += text.count("\n", 0, run.start())
                raise Unreadable(
                    f"Line {line} is not UTF-8. Save the file as UTF-8, or name its encoding "
                    "with --encoding."
                )
            if on_guess and not guessed:
                on_guess()
            text, guessed = text.translate(_WINDOWS_1252), True
        line += text.count("\n")
        if text:
            yield text if started else text.lstrip("\ufeff")
            started = True


def lines_of(pieces: Iterable[str], longest: int) -> Iterator[str]:
    rest = ""
    for piece in pieces:
        *whole, rest = (rest + piece).split("\n")
        yield from (line + "\n" for line in whole)
        if len(rest) > longest:
            raise Unreadable(f"It has a line of more than {longest:,} characters.")
    if rest:
        yield rest


def _unmarked(start: bytes) -> str:
    """UTF-16 without its mark shows in the zero halves of its ASCII characters."""
    even, odd = start[::2].count(0), start[1::2].count(0)
    if max(even, odd) > len(start) / 4 and min(even, odd) < len(start) / 16:
        return "utf-16-be" if even > odd else "utf-16-le"
    return "utf-8"

"""The text of a PDF, page by page, with its bookmarks as headings. PDFium reads it."""

import os
import re
import threading
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from contextlib import closing
from typing import Any, NamedTuple

import pypdfium2 as pdfium

from wellkept._stores.files.outline import page_mark
from wellkept._transfer.json_stream import LONGEST_RECORD
from wellkept.errors import InvalidInput, LimitExceeded

MOST_PAGES = 20_000

_ENCRYPTED = "It is an encrypted PDF, which needs a password. Save a copy without one."
_DAMAGED = "It is not a PDF, or it is damaged or cut short."
_SCANNED = (
    "It is a scanned PDF: its pages are pictures, with no text. Add text with an OCR program, "
    "such as OCRmyPDF, and import the result."
)
_STAMP_CHARS = 60  # a scanner may put its name or a page number on the picture
_EDGE_LINES = 2
_CONTENTS_ENTRY = re.compile(r"(?:\. ?){5}\s*[\divxlc]{1,6}\Z")
_BROKEN_WORD = re.compile("[\x02\ufffe]\n?")  # where PDFium found a hyphen at the end of a line
_PAGE_NUMBER = re.compile(
    r"(?ai)\A\d{1,5}(?= |\Z)|(?<= )\d{1,5}(?=( ?/ ?\d+| of \d+| -)?\Z)|(?<=page )\d{1,5}\b"
)
_NUMBERED = re.compile(r"(?:\w+ )?(?:\d+|[A-Z]|[IVXL]+)[.: ]")
_LOOKS_LIKE_A_MARK = ("#", "[Page ")

_lock = threading.Lock()  # PDFium may be called by one thread at a time


def _renew_lock() -> None:
    global _lock
    _lock = threading.Lock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_renew_lock)


class _Bookmark(NamedTuple):
    level: int
    title: str


def to_text(content: bytes, skipped: Counter[str]) -> str:
    try:
        with _lock, closing(pdfium.PdfDocument(content)) as document:
            document.init_forms()
            pages, bookmarks = _pages(document), _bookmarks(document)
    except pdfium.PdfiumError as error:
        locked = (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY)
        raise InvalidInput(_ENCRYPTED if error.err_code in locked else _DAMAGED) from None
    scanned = pages.count(None)
    if not any(pages):
        raise InvalidInput(_SCANNED if scanned else "It is a PDF with no text in it.")
    skipped["scanned pages of PDFs, which have no text"] += scanned
    return "\n".join(
        "\n".join([page_mark(number), *_with_headings(lines, bookmarks[number - 1]), ""])
        for number, lines in enumerate(_without_margins([lines or [] for lines in pages]), start=1)
        if lines
    )


def _pages(document: Any) -> list[list[str] | None]:
    """The lines of each page, or None for one that was scanned."""
    if len(document) > MOST_PAGES:
        raise LimitExceeded(f"It has more than {MOST_PAGES:,} pages. Split it.")
    pages: list[list[str] | None] = []
    room = LONGEST_RECORD
    for number in range(len(document)):
        if document.formenv:  # what was filled into a form is then part of the page
            with closing(document[number]) as page:
                page.flatten()
        with closing(document[number]) as page, closing(page.get_textpage()) as text_page:
            text = _BROKEN_WORD.sub("", text_page.get_text_range().replace("\r\n", "\n"))
            is_scanned = len(text.strip()) < _STAMP_CHARS and _is_a_picture(page)
        if (room := room - len(text)) < 0:
            raise LimitExceeded(f"Its text is longer than {LONGEST_RECORD:,} characters.")
        lines = filter(None, map(str.strip, text.splitlines()))
        kept = [line for line in lines if not _CONTENTS_ENTRY.search(line[-40:])]
        pages.append(None if is_scanned else kept)
    return pages


def _is_a_picture(page: Any) -> bool:
    images = page.get_objects(filter=[pdfium.raw.FPDF_PAGEOBJ_IMAGE])
    bounds = [image.get_bounds() for image in images]
    area = sum(abs((right - left) * (top - bottom)) for left, bottom, right, top in bounds)
    return bool(area > page.get_width() * page.get_height() / 3)


def _bookmarks(document: Any) -> dict[int, list[_Bookmark]]:
    """By the index of their page."""
    found = defaultdict(list)
    for bookmark in document.get_toc(max_depth=6):
        if (target := bookmark.get_dest()) and (title := " ".join(bookmark.get_title().split())):
            found[target.get_index()].append(_Bookmark(bookmark.level + 1, title[:150]))
    return found


def _without_margins(pages: Sequence[list[str]]) -> Iterable[list[str]]:
    """A running header or footer is kept only where it first stands."""
    edges = [_edge_lines(lines) for lines in pages]
    offsets = Counter(
        int(found[0]) - index
        for index, lines in enumerate(edges)
        for line in lines.values()
        for found in _PAGE_NUMBER.finditer(line)
    )
    offset, numbered = next(iter(offsets.most_common(1)), (0, 0))

    def unnumbered(line: str, index: int) -> str:
        own = str(index + offset) if numbered >= max(3, len(pages) / 3) else None
        found = next((found for found in _PAGE_NUMBER.finditer(line) if found[0] == own), None)
        return (line[: found.start()] + line[found.end() :]).strip() if found else line

    plain = [
        {place: unnumbered(line, index) for place, line in lines.items()}
        for index, lines in enumerate(edges)
    ]
    repeats = Counter(line for lines in plain for line in set(lines.values()))
    least, seen = max(3, min(len(pages) // 2, 8)), {""}
    for lines, edge in zip(pages, plain, strict=True):
        running = {
            place: line
            for place, line in edge.items()
            if repeats[line] >= least or line != lines[place]
        }
        yield [line for place, line in enumerate(lines) if running.get(place) not in seen]
        seen.update(running.values())


def _edge_lines(lines: list[str]) -> dict[int, str]:
    places = range(len(lines))
    return {place: lines[place] for place in (*places[:_EDGE_LINES], *places[-_EDGE_LINES:])}


def _with_headings(lines: list[str], bookmarks: Sequence[_Bookmark]) -> list[str]:
    """A heading takes the place of the line that prints it, or else goes after the one before."""
    lines = [f" {line}" if line.startswith(_LOOKS_LIKE_A_MARK) else line for line in lines]
    start = 0
    for level, title in bookmarks:
        wanted = _letters(title)
        printed = (at for at in range(start, len(lines)) if _prints(lines[at], wanted))
        place = next(printed, None)
        is_whole = place is not None and _letters(lines[place]).endswith(wanted)
        start = start if place is None else place
        shown = lines[start].strip()[:190] if is_whole else title
        lines[start : start + is_whole] = [f"{'#' * level} {shown}"]
        start += 1
    return lines


def _prints(line: str, title: str) -> bool:
    """Perhaps after "Chapter 3", or as the first line of a long title."""
    letters = _letters(line)
    is_start = len(letters) > 20 and title.startswith(letters)
    is_numbered = letters.endswith(title) and _NUMBERED.match(line) is not None
    return letters == title or is_start or (is_numbered and len(letters) <= len(title) + 10)


def _letters(text: str) -> str:
    return "".join(filter(str.isalpha, text.casefold())) or text

"""Cutting a long file into passages, each with its place in the file."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from wellkept._core.secrets import find_secrets
from wellkept._language.lazy_regex import lazy_regex
from wellkept._recall.passages import Span
from wellkept._stores.files import outline

# With its headings it makes one vector, and a context of the default budget shows it whole.
PASSAGE_CHARS = 560
_DENSE_PASSAGE_CHARS = 220  # for Chinese and its like
_CODE_PASSAGE_CHARS = 740  # with the indentation, which a passage leaves out
_MOST_HEADINGS = 3
_MOST_SECTIONS = 20_000  # with more, they are scraps, and each would be a record
_HEADING_CHARS = 70
_LONGEST_HEADER = 200  # of a table, to be repeated

# Where to cut, the best first.
_SENTENCE_END = r"(?<!\be\.g)(?<!\bi\.e)(?<!\s\d)[.!?][\"'”’)]?"
_PROSE_BREAKS = [
    lazy_regex(r"(?<!:)\n[ \t]*\n(?![-*•] )"),
    lazy_regex(rf"{_SENTENCE_END}\n|\n(?=[-*•|] |\d+[.)] )"),
    lazy_regex(rf"{_SENTENCE_END} (?![a-z])|[。！？।]"),
    lazy_regex(r"\n"),
    lazy_regex(r"\s"),
]
_CODE_BREAKS = [lazy_regex(r"\n[ \t]*\n"), *_PROSE_BREAKS[-2:]]
_INDENT = lazy_regex(r"\n\s+")
_TABLE = lazy_regex(r"^(\|.*)\n\|[-:| ]+\n(?:\|.*\n?)+", flags=re.MULTILINE)


class Passage(NamedTuple):
    text: str
    headings: tuple[str, ...]
    place: str  # such as "page 3, Care > Descaling"


def split_file(name: str, text: str) -> list[Passage]:
    """No passages for a file that is short enough to be shown whole."""
    if len(text) <= _most_chars(text) and not name.lower().endswith(".pdf"):
        return []
    is_code = outline.is_source_code(name)
    sections = [*(outline.code_sections(text) if is_code else outline.prose_sections(name, text))]
    if len(sections) > _MOST_SECTIONS:
        sections = [outline.Section(0, len(text), ())]
    line_ends = [found.start() for found in re.finditer("\n", text)] if is_code else []
    tables = [] if is_code else [*_TABLE.finditer(text)]
    table_starts = [table.start() for table in tables]
    passages = []
    for section in sections:
        headings = tuple(_clipped(title) for title in section.headings[-_MOST_HEADINGS:])
        for start, end in _spans(text, section, is_code):
            where = f"page {section.page}" if section.page else ""
            if is_code:
                first, last = (bisect_left(line_ends, at) + 1 for at in (start, end - 1))
                where = f"line {first}" if first == last else f"lines {first}-{last}"
            header = ""
            if before := bisect_left(table_starts, start):
                table = tables[before - 1]
                if table.end(1) < start < table.end() and len(table[1]) <= _LONGEST_HEADER:
                    header = f"{table[1]}\n"
            place = ", ".join(filter(None, [where, _trail(headings)]))
            own = _INDENT.sub("\n", text[start:end]) if is_code else text[start:end]
            passages.append(Passage(header + own, headings, place))
    return passages


def _spans(text: str, section: outline.Section, is_code: bool) -> Iterator[Span]:
    body = text[section.start : section.end]
    most, start = _CODE_PASSAGE_CHARS if is_code else _most_chars(body), 0
    breaks = _CODE_BREAKS if is_code else _PROSE_BREAKS
    # Half of a secret would not be recognised, and so not be redacted.
    secrets = sorted(find_secrets(body), reverse=True) if len(body) > most else []
    while start < len(body):
        end = _cut(body, start, most, breaks)
        while secrets and secrets[-1][0] <= end:
            end = max(end, secrets.pop()[1])
        piece = body[start:end]
        if any(map(str.isalnum, piece)):
            first = section.start + end - len(piece.lstrip())
            yield first, first + len(piece.strip())
        start = end


def _cut(text: str, start: int, most: int, breaks: Sequence[re.Pattern[str]]) -> int:
    left = len(text) - start
    if left <= most:
        return len(text)
    latest = start + min(most, left - most // 4)  # so that the last passage is no scrap
    for pattern in breaks:
        if found := [*pattern.finditer(text, start + most // 3, latest + 1)]:
            return found[-1].end()
    return latest


def _most_chars(text: str) -> int:
    is_dense = not text.isascii() and len(text.encode()) > 2 * len(text)
    return _DENSE_PASSAGE_CHARS if is_dense else PASSAGE_CHARS


def _trail(headings: tuple[str, ...]) -> str:
    """The innermost heading, after as many of the outer ones as are short."""
    trail = " > ".join(headings)
    return trail if len(trail) <= _HEADING_CHARS else _trail(headings[1:])


def _clipped(title: str) -> str:
    title = " ".join(title.replace("**", "").split())
    return title if len(title) <= _HEADING_CHARS else f"{title[: _HEADING_CHARS - 1]}…"

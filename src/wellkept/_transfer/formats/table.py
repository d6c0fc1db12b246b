"""CSV and its relatives: a table of facts, or of messages."""

import csv
import re
from collections.abc import Iterator
from itertools import chain, islice

from wellkept._transfer.decoding import lines_of
from wellkept._transfer.fields import Fields, plain_name
from wellkept._transfer.formats import facts, messages
from wellkept._transfer.items import FileReading, Item
from wellkept._transfer.report import listed, quoted
from wellkept._transfer.sources import Unreadable
from wellkept.errors import InvalidInput

SUFFIXES = (".csv", ".tsv")

_DELIMITERS = ",;\t|"
_HEADER_WITHIN = 30  # lines
_TEXT_NAMES = (*facts.TEXT, "message")
_TEXT_COLUMNS = frozenset(map(plain_name, _TEXT_NAMES))
_FACT_COLUMNS = frozenset(plain_name(name) for names in facts.COLUMNS.values() for name in names)
_SPEAKER_COLUMNS = frozenset({"role", "sender", "speaker"})
_NO_VALUE = re.compile(r"null|n/a|#n/a|nan|na|none|\\n|-|–|—", flags=re.IGNORECASE)


def read(pieces: Iterator[str], reading: FileReading) -> Iterator[Item]:
    lines = lines_of(pieces)
    top = list(islice(lines, _HEADER_WITHIN))
    found = _header(top)
    if found is None:
        # One that only lies in a folder is skipped, like any file of no known format.
        if reading.source.named and reading.source.suffix in SUFFIXES:
            _refuse_for_its_columns(top)
        return
    index, delimiter, header = found
    names = [plain_name(cell) for cell in header]
    if twice := [cell for cell in header if cell and names.count(plain_name(cell)) > 1]:
        raise Unreadable(f"Line {index + 1} has the column {quoted(twice[0])} twice.")
    of_messages = bool(_SPEAKER_COLUMNS.intersection(names)) and "memory" not in names
    reading.format = "csv"
    reading.skip("lines above a table's header", sum(map(_has_words, top[:index])))
    for line, cells in _rows(chain(top[index + 1 :], lines), delimiter, index + 1, reading):
        if (
            not any(cell.strip("`") for cell in cells)
            or [plain_name(cell) for cell in cells] == names
        ):
            continue
        with reading.record(place := f"line {line}"):
            if any(cells[len(header) :]):
                raise InvalidInput(
                    f"It has {len(cells)} cells, and the header {len(header)}. "
                    f"Put quotes around a text that holds {delimiter!r}."
                )
            row = {
                name: cell
                for name, cell in zip(header, cells, strict=False)
                if name and (plain_name(name) in _TEXT_COLUMNS or not _NO_VALUE.fullmatch(cell))
            }
            if of_messages:
                yield from messages.read(Fields(row), place, reading)
            else:
                other = {k: v for k, v in row.items() if v and plain_name(k) not in _FACT_COLUMNS}
                yield from facts.read(Fields({**row, "metadata": other}), place, reading)


def _header(lines: list[str]) -> tuple[int, str, list[str]] | None:
    """The line that names a text column and the most other columns that we know.

    `csv.Sniffer` goes by counts of characters, which a title or a column of prose misleads.
    """
    best, most = None, (0, 0)
    for index, line in enumerate(lines):
        for delimiter in _DELIMITERS:
            cells = _header_cells(line, delimiter)
            names = set(map(plain_name, cells))
            known = len(names & (_FACT_COLUMNS | _TEXT_COLUMNS | _SPEAKER_COLUMNS))
            score = (known, len(cells) if best is None or best[0] == index else 0)
            if names & _TEXT_COLUMNS and score > most:
                best, most = (index, delimiter, cells), score
    if best and len(best[2]) == 1:  # one column has no delimiter, so commas are text
        return best[0], "\x1f", best[2]
    return best


def _refuse_for_its_columns(lines: list[str]) -> None:
    """Unless it has no words, and so no columns."""
    if first := next(filter(_has_words, lines), None):
        cells = max((_header_cells(first, delimiter) for delimiter in _DELIMITERS), key=len)
        raise Unreadable(
            f"It has no column of text. Its first row has {listed([*map(quoted, cells)])}. "
            f"Give the column to import one of these names: {', '.join(_TEXT_NAMES)}."
        )


def _header_cells(line: str, delimiter: str) -> list[str]:
    return [cell.strip() for cell in next(_reader(iter([line[:10_000]]), delimiter), [])]


def _rows(
    lines: Iterator[str], delimiter: str, line: int, reading: FileReading
) -> Iterator[tuple[int, list[str]]]:
    """Each row with the line on which it starts. A quote left open spoils only its own line."""
    again: list[str] = []
    taken: list[str] = []

    def feed() -> Iterator[str]:
        while (text := again.pop() if again else next(lines, None)) is not None:
            taken.append(text)
            yield text

    while True:
        taken.clear()
        try:
            cells = next(_reader(feed(), delimiter, strict=True), None)
        except csv.Error as error:
            again += reversed(taken[1:])
            line += 1
            if "limit" in str(error) and len(taken) == 1:
                reading.problem(f"line {line}", "It has a cell that is too long.")
            elif taken[0].count('"') % 2:
                reading.problem(f"line {line}", "A quote is opened and not closed.")
            elif (cells := _cells_without_padding(taken[0], delimiter)) is not None:
                yield line, cells
            else:
                reading.problem(f"line {line}", 'A quote inside a quoted text must be written "".')
            continue
        if cells is None:
            return
        yield line + 1, [cell.strip() for cell in cells]
        line += len(taken)


def _cells_without_padding(line: str, delimiter: str) -> list[str] | None:
    """The cells of a line whose only fault is spaces after a closing quote."""
    tidy = re.sub(rf'" +(?={re.escape(delimiter)}|$)', '"', line)
    try:
        return [cell.strip() for cell in next(_reader(iter([tidy]), delimiter, strict=True))]
    except csv.Error:
        return None


def _reader(lines: Iterator[str], delimiter: str, *, strict: bool = False) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)


def _has_words(line: str) -> bool:
    return any(map(str.isalnum, line))

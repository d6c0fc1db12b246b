"""A page of stored items as a tool's result: delimited, bounded and saying how to go on."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from wellkept._context.lines import LineFormatter
from wellkept._core import blocks
from wellkept._core.records import Record
from wellkept._core.tokens import TokenCounter, clip
from wellkept._runtime.access import Access

_FOOTER_TOKENS = 80


class Row(NamedTuple):
    section: str
    id: str  # of the record that it shows, so that `forget` can find it in a stored result
    text: str


@dataclass(frozen=True, slots=True)
class Listing:
    rows: Sequence[Row]  # from `offset` on; one more than `limit` shows that there are more
    limit: int | None = None
    offset: int = 0
    note: str = ""  # our own words only: it stands outside the block

    def render(self, budget: int, count: TokenCounter) -> str:
        room = budget - _FOOTER_TOKENS - count(self.note)
        sections: dict[str, list[str]] = {}
        shown = 0
        for row in self.rows[: self.limit]:
            room -= 0 if row.section in sections else count(blocks.heading(row.section)) + 1
            line = blocks.item(row.id, row.text)
            if shown and count(line) >= room:
                break
            line = clip(line, max(room - 1, 32), count)
            room -= count(line) + 1
            sections.setdefault(row.section, []).append(line)
            shown += 1
        footer = [self.note] if self.note else []
        if shown < len(self.rows):
            more = f"; pass offset={self.offset + shown} for them" if self.limit else ""
            footer.append(f"There are more{more}.")
        elif not shown:
            footer.append("Nothing found.")
        return "\n".join(filter(None, [blocks.render(sections), " ".join(footer)]))


def record_rows(
    access: Access,
    section: str,
    records: Iterable[Record],
    *,
    query: str = "",
    notes: Mapping[str, str] | None = None,
) -> list[Row]:
    """Records as the context shows them. `notes` are by record id."""
    formatter, notes = LineFormatter(access.author.tenant, access.zone(), query), notes or {}
    return [
        Row(section, record.id, formatter.describe(record, notes.get(record.id, "")))
        for record in records
    ]

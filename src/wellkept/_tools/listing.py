"""A page of stored items as a tool's result: delimited, bounded and saying how to go on."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from wellkept._context.lines import LineFormatter
from wellkept._core import blocks
from wellkept._core.records import Record
from wellkept._core.secret_filter import SecretFilter
from wellkept._core.tokens import TokenCounter, clip
from wellkept._runtime.access import Access

_FOOTER_TOKENS = 80


class Row(NamedTuple):
    section: str
    id: str  # of the record that it shows, so that `forget` can find it in a stored result
    text: str
    changes: tuple["Row", ...] = ()  # it is shown only together with these


@dataclass(frozen=True, slots=True)
class Listing:
    rows: Sequence[Row]  # from `offset` on; one more than `limit` shows that there are more
    limit: int | None = None
    offset: int = 0
    note: str = ""  # our own words only: it stands outside the block

    def render(self, budget: int, count: TokenCounter, secrets: SecretFilter) -> str:
        room = budget - _FOOTER_TOKENS - count(self.note)
        sections: dict[str, list[str]] = {}
        shown = 0
        lines: dict[str, str] = {}  # by id, so that a change that is also a row is shown once
        for row in self.rows[: self.limit]:
            group = [new for new in (*row.changes, row) if new.text not in lines.get(new.id, "\0")]
            shown_as = {new: blocks.item(new.id, secrets.text(new.text)) for new in group}
            titles = {new.section for new in group} - sections.keys()
            room -= sum(count(blocks.heading(title)) + 1 for title in titles)
            if shown and sum(count(line) + 1 for line in shown_as.values()) > room:
                break
            for new in group:
                line = clip(shown_as[new], max(room - 1, 32), count)
                room -= count(line) + 1
                sections.setdefault(new.section, []).append(line)
                lines[new.id] = new.text
            shown += 1
        footer = [self.note] if self.note else []
        if shown < len(self.rows):
            more = f"; pass offset={self.offset + shown} for them" if self.limit else ""
            footer.append(f"There are more{more}.")
        elif not shown:
            footer.append("Nothing found.")
        return "\n".join(filter(None, [blocks.render(sections), " ".join(footer)]))


def formatter_for(access: Access, query: str = "") -> LineFormatter:
    return LineFormatter(access.author.tenant, access.zone(), access.secrets, query)


def record_rows(
    access: Access,
    section: str,
    records: Iterable[Record],
    *,
    query: str = "",
    notes: Mapping[str, str] | None = None,
) -> list[Row]:
    """Records as the context shows them. `notes` are by record id."""
    formatter, notes = formatter_for(access, query), notes or {}
    return [
        Row(section, record.id, formatter.describe(record, notes.get(record.id, "")))
        for record in records
    ]

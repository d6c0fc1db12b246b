"""A page of stored items as a tool's result: delimited, bounded and saying how to go on."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from wellkept._context.lines import LineFormatter
from wellkept._core import blocks
from wellkept._core.records import Record
from wellkept._core.tokens import clip
from wellkept._runtime.access import Access

_FOOTER_TOKENS = 80


class Row(NamedTuple):
    section: str
    id: str  # of the record that it shows, so that `forget` can find it in a stored result
    text: str
    changes: tuple["Row", ...] = ()  # it is shown only together with these


@dataclass(frozen=True, slots=True)
class Listing:
    # From the call's `offset` on. One more than its `limit` shows that there are more.
    rows: Sequence[Row]
    footer: str = ""  # our own words only: it stands outside the block

    def render(self, access: Access, limit: int | None, offset: int) -> str:
        count, secrets = access.runtime.count_tokens, access.secrets
        room = access.settings.tool_result_tokens - _FOOTER_TOKENS - count(self.footer)
        sections: dict[str, list[str]] = {}
        shown = 0
        lines: dict[str, str] = {}  # by id, so that a change that is also a row is shown once
        for row in self.rows[:limit]:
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
        footer = [self.footer] if self.footer else []
        if shown < len(self.rows):
            more = f"; pass offset={offset + shown} for them" if limit else ""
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
    query: str = "",
    note: Callable[[Record], str] = lambda _record: "",
) -> list[Row]:
    """Records as the context shows them."""
    formatter = formatter_for(access, query)
    return [Row(section, record.id, formatter.describe(record, note(record))) for record in records]

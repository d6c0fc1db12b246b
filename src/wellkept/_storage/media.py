"""Images and other base64 data, stored once for each audience however many records hold them.

In the `data` column, such a text is replaced by its digest between two line breaks, which our JSON
never has otherwise. `RecordTable` puts it back, so nothing above storage sees the difference.
"""

import hashlib
import re
from collections.abc import Callable, Iterable, Mapping

from wellkept._core.records import Record
from wellkept._storage.connection import Row, Table, audience_key

_SMALLEST = 2048  # characters
# A whole string, as Anthropic takes an image, or the end of a `data:` URL, as OpenAI does.
_BASE64 = re.compile(rf'(?<=[",])[A-Za-z0-9+/_=-]{{{_SMALLEST},}}')
_MARK = "\n"
_BY_DIGEST = "tenant = ? AND audience = ? AND digest = ?"
_INSERT = "INSERT INTO {} (tenant, audience, digest, {}) VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING"

MediaKey = tuple[str, str, str]  # the tenant, audience and digest columns


def media_digest(content: str) -> str:
    return hashlib.sha256(content.encode()).hexdigest()


def split_media(json_text: str) -> tuple[str, dict[str, str]]:
    """The value of the `data` column, and what was taken out of it, by digest."""
    taken = {}

    def take(match: re.Match[str]) -> str:
        digest = media_digest(match[0])
        taken[digest] = match[0]
        return f"{_MARK}{digest}{_MARK}"

    return (_BASE64.sub(take, json_text) if len(json_text) > _SMALLEST else json_text), taken


def holds_media(data: object) -> bool:
    return isinstance(data, str) and _MARK in data


def with_media(row: Row, data_column: int, content_of: Callable[[MediaKey], str | None]) -> Row:
    """A record's row with its media put back. One whose media is lost stays undecodable."""
    parts = row[data_column].split(_MARK)
    parts[1::2] = [content_of((row[0], row[1], digest)) or _MARK for digest in parts[1::2]]
    return (*row[:data_column], "".join(parts), *row[data_column + 1 :])


class MediaTable(Table):
    def content(self, key: MediaKey) -> str | None:
        rows = self._db.rows(f"SELECT content FROM media WHERE {_BY_DIGEST}", key)
        return rows[0][0] if rows else None

    def add(self, record: Record, media: Mapping[str, str]) -> None:
        for digest, content in media.items():
            key = (*audience_key(record.audience), digest)
            self._db.run(_INSERT.format("media", "content"), (*key, content))
            self._db.run(_INSERT.format("media_uses", "id"), (*key, record.id))

    def release(self, record: Record, digests: Iterable[str]) -> None:
        """Each goes with the last record that holds it."""
        for digest in digests:
            key = (*audience_key(record.audience), digest)
            self._db.run(f"DELETE FROM media_uses WHERE {_BY_DIGEST} AND id = ?", (*key, record.id))
            if not self._db.rows(f"SELECT 1 FROM media_uses WHERE {_BY_DIGEST} LIMIT 1", key):
                self._db.run(f"DELETE FROM media WHERE {_BY_DIGEST}", key)

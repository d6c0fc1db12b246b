"""A restored record may meet one, under another id, that says the same or has its place."""

from collections.abc import Callable

from wellkept._core.records import Record
from wellkept._core.settings import Settings
from wellkept._runtime.writer import Writer
from wellkept._stores.facts.validity import revised
from wellkept._stores.files.paths import stored_path
from wellkept._stores.files.tree import inside
from wellkept._transfer.restoring.kinds import KINDS

IsOlder = Callable[[Record], bool]  # true of a record that did not come from the file


def twin(writer: Writer, record: Record, is_older: IsOlder) -> Record | None:
    """One that says the same, and can stand in for it."""
    if record.kind == "entity":
        names = [label for label in record.labels if label.startswith("name:")]
        return next(filter(is_older, writer.find("entity", label=names)), None)
    if record.kind == "fact":
        same = writer.find("fact", label=[one for one in record.labels if one.startswith("same:")])
    elif record.kind in ("entity_fact", "edge", "learning", "link", "forgotten"):
        same = writer.find(record.kind, key=record.key)
    else:
        return None
    # A fact's key may have had other values between two that say the same.
    has_history = record.kind == "fact" and record.key
    for other in filter(is_older, same):
        both_hold = not (other.valid_to or record.valid_to or has_history)
        if other.key == record.key and (both_hold or other.valid_from == record.valid_from):
            return other
    return None


def has_rival(writer: Writer, record: Record) -> bool:
    """Another record has its key, where only one may."""
    kind = KINDS[record.kind]
    is_shared = record.audience.visibility != "user"
    if kind.pooled and is_shared and record.author is None:
        return False  # several people may have been erased from theirs
    author = record.author if kind.pooled and is_shared else None
    found = [
        one for name in kind.rivals for one in writer.find(name, key=record.key, author=author)
    ]
    if record.kind in ("file", "folder"):
        path = stored_path(record.key)
        found += writer.find("file", key=[str(one) for one in path.parents])
        found += writer.find(None, label=inside(path), limit=1) if record.kind == "file" else []
    return any(one.id != record.id for one in found)


def close_overlaps(writer: Writer, record: Record, is_older: IsOlder, settings: Settings) -> None:
    """Of two values that one key would have at once, the later closes the earlier."""
    if record.kind == "fact" and record.key:
        others = writer.find("fact", key=record.key)
    elif (record.kind == "entity_fact" and record.state) or (
        record.kind == "edge" and record.state in settings.single_valued_relations
    ):
        others = writer.find(record.kind, parent=record.parent, state=record.state)
    else:
        return
    for other in filter(is_older, others):
        if other.valid_from == other.valid_to or record.valid_from == record.valid_to:
            continue
        if record.holds_at(other.valid_from):
            data = {**record.data, "replaced_by": other.id} if record.kind == "fact" else None
            record = writer.update(
                record, **revised(writer, record, data, valid_to=other.valid_from)
            )
        elif other.holds_at(record.valid_from):
            data = {**other.data, "replaced_by": record.id} if record.kind == "fact" else None
            writer.update(other, **revised(writer, other, data, valid_to=record.valid_from))

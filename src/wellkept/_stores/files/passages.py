"""A long file is searched by its passages. Each is a record that follows from the file's text."""

from collections import defaultdict
from collections.abc import Sequence

from wellkept._core import labels
from wellkept._core.kinds import RecordKind
from wellkept._core.payloads import CommonPayload
from wellkept._core.records import Record
from wellkept._recall import request
from wellkept._runtime.writer import Fields, Writer
from wellkept._stores.files.paths import stored_path
from wellkept._stores.files.splitting import Passage, split_file

_NAMES_SEARCHED = 3  # of a path, from its end


class PassagePayload(CommonPayload, kw_only=True, frozen=True):
    place: str = ""  # its page or lines, and its headings


# Search gives its file in its place, and a restore makes it anew.
FILE_PASSAGE = RecordKind(
    name=request.FILE_PASSAGE, payload=PassagePayload, sends_events=False, restore=None
)


def passages_of(path: object, text: str) -> list[Passage]:
    return split_file(str(path).rpartition("/")[2], text)


def store_passages(writer: Writer, file: Record, passages: Sequence[Passage]) -> None:
    """A passage that is as it was keeps its record, so an edit embeds only what it changed."""
    stored = defaultdict(list)
    for record in writer.find(FILE_PASSAGE.name, parent=file.id, order="position", descending=True):
        stored[record.text].append(record)
    names, drafts = stored_path(file.key).names[-_NAMES_SEARCHED:], []
    for position, passage in enumerate(passages):
        fields: Fields = {
            "key": file.key,
            "position": position,
            "hidden_text": " ".join((*passage.headings, *names)),
            "data": PassagePayload(place=passage.place).to_data(),
            "expires_at": file.expires_at,
        }
        if same := stored[passage.text]:
            record = same.pop()
            if any(getattr(record, name) != value for name, value in fields.items()):
                writer.update(record, **fields)
        else:
            fields |= {"text": passage.text, "searchable": True, "parent": file.id}
            fields |= {"author": file.author, "valid_from": file.valid_from}
            fields["labels"] = (labels.derived_from(file.id),)
            drafts.append(writer.draft(FILE_PASSAGE.name, **fields))
    for records in stored.values():
        for record in records:
            writer.delete(record)
    writer.insert(drafts)


def update_file(writer: Writer, file: Record, fields: Fields) -> Record:
    """Change a file, and bring its passages into step."""
    passages = passages_of(fields.get("key", file.key), fields.get("text", file.text))
    if fields or file.searchable == bool(passages):
        file = writer.update(file, **fields | {"searchable": not passages})
    store_passages(writer, file, passages)
    return file


def index_restored(writer: Writer, file: Record) -> None:
    """For a file from an export or a damaged database. It keeps the time of its last change."""
    backdated = writer.on(file.audience)
    backdated.now = file.updated_at
    update_file(backdated, file, {})


def where_from(file: Record) -> str:
    """The path of a file. For a search's passage, which stands in for its file, its place too."""
    return ", ".join(filter(None, [file.key, FILE_PASSAGE.read(file).place]))

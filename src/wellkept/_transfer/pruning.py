"""Finding the imported files that are gone from their folder, and deleting them."""

from collections.abc import Collection, Iterator, Sequence
from functools import partial

from wellkept._core.batches import batches
from wellkept._core.records import Record
from wellkept._runtime.access import Access
from wellkept._runtime.writer import Writer
from wellkept._storage.query import Query
from wellkept._stores.files.origin import UPLOAD, from_below
from wellkept._stores.forgetting import remove
from wellkept._transfer.import_options import ImportOptions
from wellkept._transfer.notes import digest_of, is_on_disk, origin_of, storable_name
from wellkept._transfer.report import Tally
from wellkept._transfer.sources import Source

_BATCH = 100
_EDITED = "files that are gone from the folder, but were edited here and so are kept"


def prune(
    access: Access, present: Sequence[Source], met: set[str], tally: Tally, options: ImportOptions
) -> None:
    """Reports them, and deletes them only if `options` say so. `present` are the sources that hold
    anything, readable or not, and `met` are the ids of the files that the import has found in them.

    A folder that gave no source is passed over, since an unmounted drive looks like that.
    """
    sources = {storable_name(source.origin) for source in present}
    roots = {storable_name(source.root) for source in present if not source.named}
    gone: dict[str, str] = {}
    for file in _files_below(access, roots, met):
        origin = origin_of(file)
        # One that is on the disk is now empty or ignored, unless it was imported by itself.
        is_listed = origin.root in roots or origin.source.startswith(UPLOAD)
        if origin.source in sources or (not is_listed and is_on_disk(origin)):
            continue
        if _is_edited(file):
            tally.skipped[_EDITED] += 1
        else:
            gone[file.id] = str(file.key)
    tally.gone = sorted(gone.values())
    if options.prune and options.dry_run:
        tally.deleted["file"] += len(gone)
    elif options.prune:
        for ids in batches([*gone], _BATCH):
            removed = remove(access, access.own, partial(_still_unedited, ids))
            tally.deleted["file"] += sum(record.kind == "file" for record in removed)


def _still_unedited(ids: Sequence[str], writer: Writer) -> list[Record]:
    return [file for file in writer.find("file", ids=ids) if not _is_edited(file)]


def _is_edited(file: Record) -> bool:
    return digest_of(file.text) != origin_of(file).text_digest


def _files_below(access: Access, roots: Collection[str], met: Collection[str]) -> Iterator[Record]:
    ids: set[str] = set()
    with access.runtime.backend.read() as tables:
        for root in roots:
            query = Query(access.audiences(access.own), {"kind": "file", "label": from_below(root)})
            ids.update(tables.records.tally(query, "id"))
    for others in batches(sorted(ids.difference(met)), _BATCH):
        yield from access.find("file", access.own, ids=others)

"""Finding the imported files that are gone from their folder, and deleting them."""

from collections.abc import Collection, Iterator, Sequence

from wellkept._core.records import Record
from wellkept._runtime.access import Access
from wellkept._runtime.writer import Writer
from wellkept._storage.query import Query
from wellkept._stores.files.origin import UPLOAD, from_below
from wellkept._stores.forgetting import remove
from wellkept._transfer.notes import digest_of, is_on_disk, origin_of, storable_name
from wellkept._transfer.report import Tally
from wellkept._transfer.sources import Source

_BATCH = 100
_EDITED = "files that are gone from the folder, but were edited here and so are kept"


def report_gone(
    access: Access, present: Sequence[Source], met: Collection[str], tally: Tally
) -> list[str]:
    """Returns their ids. `present` are the sources that hold anything, readable or not, and `met`
    are the ids of the files that the import has found in them.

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
    return [*gone]


def delete_files(access: Access, ids: Sequence[str]) -> int:
    deleted = 0
    for start in range(0, len(ids), _BATCH):

        def select(
            writer: Writer, some: Sequence[str] = ids[start : start + _BATCH]
        ) -> list[Record]:
            return [file for file in writer.find("file", ids=some) if not _is_edited(file)]

        deleted += sum(record.kind == "file" for record in remove(access, access.own, select))
    return deleted


def _is_edited(file: Record) -> bool:
    return digest_of(file.text) != origin_of(file).text_digest


def _files_below(access: Access, roots: Collection[str], met: Collection[str]) -> Iterator[Record]:
    ids: set[str] = set()
    with access.runtime.backend.read() as tables:
        for root in roots:
            query = Query(access.audiences(access.own), {"kind": "file", "label": from_below(root)})
            ids.update(tables.records.tally(query, "id"))
    others = sorted(ids.difference(met))
    for start in range(0, len(others), _BATCH):
        yield from access.find("file", access.own, ids=others[start : start + _BATCH])

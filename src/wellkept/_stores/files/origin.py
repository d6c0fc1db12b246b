"""Where an imported file came from, so that a later import finds it again."""

from pathlib import PurePath

from wellkept._core.payloads import CommonPayload, Payload, Position

UPLOAD = "upload:"  # starts the source of what came as a stream, and so has no place on a disk


class Origin(Payload, kw_only=True, frozen=True):
    source: str  # the whole path; that of an archive's member goes on from the archive's
    root: str  # the folder, archive or file that the import named
    digest: str  # of all that was read from the source
    text_digest: str  # of this file's text as the import wrote it
    part: Position = 1  # a source over the size limit is several files


class FilePayload(CommonPayload, kw_only=True, frozen=True):
    origin: Origin | None = None


def from_source(source: str) -> str:
    return f"source:{source}"


def from_below(root: str) -> str:
    return f"below:{PurePath(root)}"


def origin_labels(origin: Origin | None) -> tuple[str, ...]:
    if origin is None:
        return ()
    folders = PurePath(origin.source).parents
    return (from_source(origin.source), *(from_below(str(folder)) for folder in folders))

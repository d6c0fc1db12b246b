"""The job that makes a large audience's mirror in PostgreSQL, and keeps it up to date."""

import numpy as np

from wellkept._core.records import Audience
from wellkept._language.cues import Trait
from wellkept._recall.analysis import MESSAGE, TERM, TRAITS
from wellkept._recall.vector_table import passage_layout, unpack_vectors
from wellkept._recall.vectors import DIMENSIONS_KEY, Vectors
from wellkept._recall.working_set import or_never
from wellkept._storage.entries import Entry
from wellkept._storage.jobs import JobRow
from wellkept._storage.postgres.backend import PostgresBackend
from wellkept._storage.postgres.mirror import MOST_DIMENSIONS, MirrorRow, session_digest

_BATCH = 32  # writers of the audience wait for one
_LONG_BACKLOG = 256  # storing that many vectors asks for the job again
_LONGEST_NAME = 2048  # bytes; a longer one would not fit in an index


def keep_up(backend: PostgresBackend, vectors: Vectors, above: int, job: JobRow) -> None:
    audience = job.audience
    with backend.read() as tables:
        head = tables.audiences.heads([audience]).get(audience)
        dimensions = int(tables.get_meta(DIMENSIONS_KEY) or 0)
        if head is None or dimensions > MOST_DIMENSIONS:
            return
        if vectors.name and len(tables.entries.pending(_LONG_BACKLOG, audience)) == _LONG_BACKLOG:
            return
        mirror = tables.mirrors.get(audience)
        start_over = (
            mirror is None
            or (mirror.epoch, mirror.dimensions) != (head.epoch, dimensions)
            or head.seq - mirror.seq > mirror.records
        )
        is_large = start_over and tables.mirrors.has_more_entries(audience, above)
    if not start_over:
        while _catch_up_some(backend, audience):
            continue
    elif is_large:
        with backend.write() as tables:
            tables.mirrors.install_pgvector()
        with backend.write() as tables:
            mirror = tables.mirrors.start(audience, head, dimensions)
            for batch in tables.entries.changed(audience, 0):
                mirror.insert([_mirror_row(entry, dimensions) for entry in batch])
            mirror.index()
            tables.mirrors.finish(mirror)
    elif mirror:
        with backend.write(audience) as tables:
            if mirror := tables.mirrors.get(audience):
                mirror.drop()


def _catch_up_some(backend: PostgresBackend, audience: Audience) -> bool:
    with backend.write(audience) as tables:
        mirror = tables.mirrors.get(audience)
        if mirror is None:
            return False
        changes = tables.mirrors.next_changes(mirror, _BATCH)
        serials = [entry.serial for _, entry in changes]
        mirror.remove(serials)
        mirror.insert([_mirror_row(entry, mirror.dimensions) for _, entry in changes])
        mirror.count(serials)
        more = len(changes) == _BATCH
        mirror.seq = changes[-1][0] if more else tables.audiences.heads([audience])[audience].seq
        mirror.save()
    return more


def _mirror_row(entry: Entry, dimensions: int) -> MirrorRow:
    [traits] = np.frombuffer(entry.traits, TRAITS, 1)
    flags, stored = int(traits["flags"]), entry.vectors or b""
    # After a change of embedder they may be of another size, and the mirror is void anyway.
    fits = dimensions and len(stored) % passage_layout(dimensions).itemsize == 0
    speaker = entry.traits[TRAITS.itemsize :]
    return MirrorRow(
        serial=entry.serial,
        id=entry.id,
        kind=entry.kind,
        session=None if entry.parent is None else session_digest(entry.parent),
        position=entry.position,
        in_dialogue=entry.kind == MESSAGE and not flags & Trait.TOOL.value,
        by_assistant=bool(flags & Trait.ASSISTANT.value),
        speaker=speaker if len(speaker) <= _LONGEST_NAME else b"",
        length=int(traits["length"]),
        valid_from=entry.valid_from,
        valid_to=or_never(entry.valid_to),
        expires_at=or_never(entry.expires_at),
        told=int(traits["mentioned_first"]),
        terms=np.frombuffer(entry.terms, TERM)["hash"].astype(np.int32).tolist(),
        vectors=unpack_vectors(stored if fits else b"", dimensions),
    )

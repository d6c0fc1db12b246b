"""Whether the database's embedder works, and the records that wait for it."""

from collections.abc import Callable, Iterator

from wellkept._core.settings import Settings
from wellkept._doctor.findings import REPAIR, Finding
from wellkept._embedders import embedder_named, resolve_embedder, unit_vectors
from wellkept._embedders.files import LOCAL
from wellkept._recall.vectors import Vectors
from wellkept._storage.contract import Backend
from wellkept.errors import WellkeptError

CHECK = "embedder"

_KEYWORDS = "Until it works, search goes by keywords alone."
_CACHE = "If its files are damaged, delete the model from Hugging Face's cache to fetch it again."


def check_embedder(
    backend: Backend | None, spec: str | None, *, repair: bool, progress: Callable[[float], None]
) -> Iterator[Finding]:
    """A database that has no embedder yet is not given one."""
    recorded, dimensions, pending = None, None, 0
    if backend:
        with backend.read() as tables:
            recorded, dimensions = map(tables.get_meta, ("embedder", "embedder_dimensions"))
            pending = tables.entries.count_pending() if recorded else 0
    if spec is None:
        yield Finding(CHECK, "ok", "None was asked for, so search goes by keywords alone.")
    elif spec == "auto" and recorded and embedder_named(recorded) is None:
        yield Finding(CHECK, "ok", f"'{recorded}' is the application's own, and was not tried.")
        if pending:
            yield Finding(CHECK, "warning", _waiting(pending), "Call flush() in the application.")
    else:
        works = _probe((recorded or LOCAL) if spec == "auto" else spec, recorded, dimensions)
        yield works
        if not (backend and pending and works.status == "ok"):
            return
        if repair:
            yield _embed(Vectors(backend, recorded, Settings()), pending, progress)
        else:  # a busy database always has a few, so this is no problem
            yield Finding(CHECK, "warning", _waiting(pending), REPAIR)


def _probe(name: str, recorded: str | None, dimensions: str | None) -> Finding:
    again = "Leave --embedder out, or open it once with reembed=True to embed everything again."
    try:
        embedder = resolve_embedder(name)
        if recorded not in (None, embedder.name):
            message = f"The database uses '{recorded}', not '{embedder.name}'."
            return Finding(CHECK, "problem", message, again)
        found = unit_vectors(embedder, ["Is this working?"], query=True).shape[1]
    except WellkeptError as error:
        advice = _KEYWORDS if name.startswith("openai:") else f"{_KEYWORDS} {_CACHE}"
        return Finding(CHECK, "problem" if recorded else "warning", str(error), advice)
    if dimensions not in (None, "0", str(found)):
        message = f"'{name}' gives {found} dimensions, but the stored vectors have {dimensions}."
        advice = "Put the old model back, or name the new one differently and use reembed=True."
        return Finding(CHECK, "problem", message, advice)
    return Finding(CHECK, "ok", f"'{name}' works, with {found} dimensions.")


def _embed(vectors: Vectors, pending: int, progress: Callable[[float], None]) -> Finding:
    message, done = _waiting(pending), 0
    try:
        while done < pending and (count := vectors.fill()):
            progress((done := done + count) / pending)
    except WellkeptError as error:
        return Finding(CHECK, "problem", message, str(error))
    return Finding(CHECK, "repaired", message)


def _waiting(count: int) -> str:
    return f"Records that are found by keywords alone: {count:,}."

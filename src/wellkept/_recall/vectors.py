"""A database's embedder: which one it is, whether it works, and the entries that wait for it."""

import logging
import threading
import warnings
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextvars import ContextVar
from functools import partial

import numpy as np
from numpy.typing import NDArray

from wellkept._core.forks import ForkAware
from wellkept._core.records import Audience, Record
from wellkept._core.settings import Settings
from wellkept._embedders import Embedder, embedder_named, resolve_embedder
from wellkept._embedders.calls import Crowded, EmbedderCalls
from wellkept._embedders.files import LOCAL
from wellkept._embedders.in_process import InProcessEmbedder
from wellkept._embedders.recipe import Recipe
from wellkept._language.english import in_latin_script
from wellkept._recall import advice
from wellkept._recall.analysis import searched_text
from wellkept._recall.arrays import Floats
from wellkept._recall.backlog import Backlog
from wellkept._recall.passages import passages
from wellkept._recall.vector_table import pack
from wellkept._storage.contract import Backend, Tables
from wellkept._storage.entries import Pending
from wellkept._storage.query import Query
from wellkept.errors import EmbedderError, InvalidInput, WellkeptWarning

_log = logging.getLogger("wellkept")

_NAME = "embedder"
DIMENSIONS_KEY = "embedder_dimensions"
_RECIPE = "embedder_recipe"  # how an ONNX model made the stored vectors; its files may change
_CHARS_PER_FILL = 60_000  # a few seconds of work, so that a worker can stop in good time
_UNRELATED = (
    "The weather is mild today.",
    "My uncle repairs old violins.",
    "Interest rates rose by half a point.",
    "Add two spoons of flour and stir.",
    "The compiler reported a missing bracket.",
    "Penguins huddle to keep warm.",
)
_PROBE = _UNRELATED[0]
_LOCAL_FLOOR = 0.03  # the weights were fitted at this level

# Whoever sets this hears of each search in that context that goes by keywords alone.
keyword_fallbacks: ContextVar[list[str]] = ContextVar("wellkept_keyword_fallbacks")


class Vectors(ForkAware):
    def __init__(
        self, backend: Backend, embedder_spec: object, settings: Settings, *, reembed: bool = False
    ) -> None:
        self._backend = backend
        self.calls = EmbedderCalls(settings.embedder_timeout)
        self._backlog = Backlog(backend, lambda tables: tables.entries.pending_by_audience())
        self._follows_database = isinstance(embedder_spec, str) and embedder_spec == "auto"
        self._embedder: Embedder | None = None
        self.name: str | None = None
        self._dimensions = 0
        self._conflict: str | None = None  # why the database's vectors cannot be used
        self._floors: dict[str | None, float] = {LOCAL: 0.0}
        self._requests: Floats | None = None
        self._warned = threading.Lock()  # taken, for an outage, by the one call that warns
        self._refused: set[Pending] = set()
        self._count_to_fill = threading.Lock()
        if embedder_spec is not None:
            self._embedder = resolve_embedder(LOCAL if self._follows_database else embedder_spec)
            self.name = self._embedder.name
            self._register(self.name, reembed, claims=not self._follows_database)
        elif reembed:
            raise InvalidInput("reembed=True needs an embedder, but embedder is None.")
        self.watch_forks()

    def after_fork_in_child(self) -> None:
        self._count_to_fill = threading.Lock()

    @property
    def usable_name(self) -> str | None:
        """Our embedder's name, if it was the database's when we last looked."""
        return None if self._conflict else self.name

    def pending(self) -> int:
        if self.name is None:
            return 0
        with self._backend.read() as tables:
            return tables.entries.count_pending()

    def embed(
        self, texts: Sequence[str], query: bool = False, *, patient: bool = False
    ) -> NDArray[np.float32] | None:
        """Return unit vectors, or `None` if no embedder works now. Warns once in an outage.

        Unless it is `patient`, it waits only for `embedder_timeout`.
        """
        if self.name is None:
            return None
        try:
            self.calls.require_no_pause()
            try:
                return self._embed(texts, query, patient=patient)
            except Crowded:
                raise
            except EmbedderError as error:
                self.calls.note_failure(error)
                raise
        except EmbedderError as error:
            message = f"Searching by keywords alone until the embedder works. {error}"
        keyword_fallbacks.get([]).append(message)
        if self._warned.acquire(blocking=False):
            warnings.warn(message, WellkeptWarning, stacklevel=2)
        return None

    def embed_or_raise(self, texts: Sequence[str], *, patient: bool) -> NDArray[np.float32]:
        """Like `embed`, for work that has no caller to warn. Raises `EmbedderError`."""
        self.calls.require_no_pause()
        return self._embed(texts, query=False, patient=patient)

    def understands(self, query: str) -> bool:
        """The default embedder's vectors of other scripts are so poor that keywords do better."""
        return self.name != LOCAL or query.isascii() or in_latin_script(query)

    def floor(self) -> float:
        """How much higher than the default embedder this one rates unrelated texts."""
        name = self.name
        if name not in self._floors:
            try:
                vectors = self.embed_or_raise(_UNRELATED, patient=False)
                typical = float(np.median((vectors @ vectors.T)[np.triu_indices(len(vectors), 1)]))
            except EmbedderError:
                _log.info("embedder could not be calibrated", extra={"embedder": name})
                if self.calls.failure:
                    return 0.0  # for now
                typical = 0.0
            # An embedder that cannot tell these apart at all says nothing about its scale.
            self._floors[name] = max(typical - _LOCAL_FLOOR, 0.0) if typical < 0.95 else 0.0
        return self._floors[name]

    def subject_of_request(self, vector: Floats) -> Floats:
        """Only for the default embedder: on others, the effect is not measured."""
        if self.name != LOCAL:
            return vector
        if self._requests is None:
            if (typical := self.embed(advice.TYPICAL_REQUESTS, query=True)) is None:
                return vector
            self._requests = advice.common_direction(typical)
        return advice.subject_of(vector, self._requests)

    def fill(self, limit: int = 256, *, skip_locked: bool = False) -> int:
        """Embed and store pending entries, and return how many. Never warns; it raises.

        With `skip_locked` it does not wait for an audience that another writer holds, and
        raises `Locked` if nothing else was stored.
        """
        if self.name is None:
            return 0
        with self._count_to_fill:
            self._claim_for_first_vectors(self.name)
            with self._backend.read() as tables:
                self.usable_dimensions(tables)
                name, work = self.name, self._next_work(tables, limit)
            if not work:
                return 0
            blobs = self._encode_what_can_be(work)
            return self._store(name, blobs, skip_locked)

    def encode(self, records: Sequence[Record], *, patient: bool = False) -> list[bytes]:
        """Embed the passages of records in their stored form. Raises `EmbedderError`."""
        texts = [searched_text(record) for record in records]
        spans = [passages(text) for text in texts]
        pieces = [text[slice(*at)] for text, cut in zip(texts, spans, strict=True) for at in cut]
        if not patient:
            self.calls.require_no_pause()
        vectors = self._embed(pieces, query=False, patient=patient)
        by_record = np.split(vectors, np.cumsum([len(cut) for cut in spans], dtype=int))
        return list(map(pack, by_record, spans))

    def usable_dimensions(self, tables: Tables) -> int:
        """Return the size of the stored vectors, or 0 if there are none that we can use.

        This is also where we notice that another process has changed the embedder.
        """
        if self.name is None:
            return 0
        recorded = tables.get_meta(_NAME) or self.name
        if recorded != self.name and self._follows_database:
            self._embedder, self.name = embedder_named(recorded), recorded
            self._dimensions = 0
            self.calls.note_success()
        if recorded != self.name or self._embedder is None:
            self._conflict = (
                f"The database's vectors are made by the embedder '{recorded}'. Open it with that "
                "embedder, or name another with reembed=True."
            )
            return 0
        self._conflict = None
        if (configured := self._configured()) and (recipe := tables.get_meta(_RECIPE)):
            try:
                configured.follow(Recipe.from_text(recipe))
            except EmbedderError as error:
                self._conflict = str(error)
                return 0
        stored = int(tables.get_meta(DIMENSIONS_KEY) or 0)
        self._dimensions = stored or self._dimensions
        return stored

    def _register(self, name: str, reembed: bool, *, claims: bool) -> None:
        """Unless it `claims` a database that has no embedder yet, it leaves that one unchanged."""
        with self._backend.read() as tables:
            if not claims and tables.get_meta(_NAME) is None:
                return
            must_register = self._must_register(tables, name, reembed)
            has_vectors, recipe = self.usable_dimensions(tables) > 0, tables.get_meta(_RECIPE) or ""
        # A release that noted no recipe always took the plain one. The files may ask for another.
        is_outdated = bool(reembed if recipe else has_vectors) and self._files_differ_from(recipe)
        if not must_register and not is_outdated:
            return
        with self._backend.write() as tables:
            is_outdated = is_outdated and (tables.get_meta(_RECIPE) or "") == recipe
            if self._must_register(tables, name, reembed) or is_outdated:
                tables.set_meta(_NAME, self.name or name)
                tables.set_meta(_RECIPE, "")
                if configured := self._configured():
                    configured.follow(None)
                tables.set_meta(DIMENSIONS_KEY, "0")
                tables.entries.clear_vectors()
                tables.audiences.renew_epochs()
                self._conflict = None

    def _claim_for_first_vectors(self, name: str) -> None:
        """The default is recorded only now, so that reading a database never chooses for it."""
        with self._backend.read() as tables:
            is_due = tables.get_meta(_NAME) is None and bool(tables.entries.pending(1))
        if is_due:
            self._register(name, reembed=False, claims=True)

    def _configured(self) -> InProcessEmbedder | None:
        """The embedder, if its vectors depend on a model's configuration files."""
        embedder = self._embedder
        return embedder if isinstance(embedder, InProcessEmbedder) and self.name != LOCAL else None

    def _files_differ_from(self, recipe: str) -> bool:
        if not (configured := self._configured()):
            return False
        configured.follow(None)
        try:
            return configured.recipe().as_text() != (recipe or Recipe().as_text())
        except EmbedderError:
            return False  # the first search reports it, and no vector is made meanwhile

    def _must_register(self, tables: Tables, name: str, reembed: bool) -> bool:
        recorded = tables.get_meta(_NAME)
        is_change = recorded not in (None, name) and not self._follows_database
        if is_change and not reembed:
            raise InvalidInput(
                f"This database uses the embedder '{recorded}', not '{name}'. Leave the "
                "embedder out to keep it, or embed everything again with reembed=True or "
                "`wellkept reembed`."
            )
        self.usable_dimensions(tables)
        return recorded is None or is_change

    def _embed(self, texts: Sequence[str], query: bool, *, patient: bool) -> NDArray[np.float32]:
        embedder = self._embedder
        if embedder is None or self._conflict:
            raise EmbedderError(self._conflict)
        if not texts:
            return np.zeros((0, self._dimensions), np.float32)
        vectors = self.calls.embed(embedder, texts, query=query, patient=patient)
        self._dimensions = self._dimensions or vectors.shape[1]
        self._check_dimensions(vectors.shape[1], self._dimensions)
        self.calls.note_success()
        if self._warned.locked():
            self._warned = threading.Lock()
        return vectors

    def _check_dimensions(self, found: int, expected: int) -> None:
        if found != expected:
            raise EmbedderError(
                f"The embedder '{self.name}' returned {found} dimensions, after {expected} before. "
                "A different model needs a different name, and reembed=True."
            )

    def _next_work(self, tables: Tables, limit: int) -> dict[Pending, Record]:
        """Each audience's newest entries, which are the likeliest to be searched for."""
        waiting = self._backlog.next_batch(tables, limit, partial(self._unrefused, tables))
        if not waiting and self._refused:
            self._refused.intersection_update(tables.entries.pending(limit + len(self._refused)))
            waiting = _by_audience(list(self._refused)[:limit])
        work = {}
        for audience, entries in waiting.items():
            by_id, room = {entry.id: entry for entry in entries}, _CHARS_PER_FILL / len(waiting)
            for record in reversed(tables.records.find(Query([audience], {"ids": list(by_id)}))):
                if room > 0:
                    work[by_id[record.id]] = record
                    room -= len(record.text) + len(record.hidden_text)
        return dict(sorted(work.items()))

    def _unrefused(self, tables: Tables, limit: int, audience: Audience) -> list[Pending]:
        waiting = tables.entries.pending(limit + len(self._refused), audience)
        return [entry for entry in waiting if entry not in self._refused][:limit]

    def _encode_what_can_be(self, work: dict[Pending, Record]) -> dict[Pending, bytes]:
        """A text that the embedder refuses stays pending, but holds up no other."""
        try:
            return dict(zip(work, self.encode(list(work.values()), patient=True), strict=True))
        except EmbedderError as error:
            failure = error
        self._require_working()
        self._refused.update(work if len(work) == 1 else ())
        blobs = {}
        for entry in work if len(work) > 1 else ():
            try:
                [blobs[entry]] = self.encode([work[entry]], patient=True)
            except EmbedderError:
                self._require_working()
                self._refused.add(entry)
        if not blobs:
            raise failure
        return blobs

    def _require_working(self) -> None:
        try:
            self._embed([_PROBE], query=False, patient=False)
        except EmbedderError as error:
            self.calls.note_failure(error)
            raise

    def _store(self, name: str, blobs: dict[Pending, bytes], skip_locked: bool) -> int:
        dimensions = self._dimensions
        recipe = configured.recipe().as_text() if (configured := self._configured()) else ""

        def write(tables: Tables, groups: Mapping[Audience, list[Pending]]) -> None:
            if tables.get_meta(_NAME) != name:
                return  # another process re-embedded meanwhile; the next call deals with it
            if recipe and (tables.get_meta(_RECIPE) or recipe) != recipe:
                return
            if recipe:
                tables.set_meta(_RECIPE, recipe)
            if stored := int(tables.get_meta(DIMENSIONS_KEY) or 0):
                self._check_dimensions(dimensions or stored, stored)
            else:
                tables.set_meta(DIMENSIONS_KEY, str(dimensions))
            for audience, entries in groups.items():
                # Taking numbers would bring an erased audience back.
                if tables.audiences.heads([audience]):
                    last = tables.audiences.advance(audience, len(entries))
                    for seq, entry in enumerate(entries, last - len(entries) + 1):
                        tables.entries.set_vectors(entry, blobs[entry], seq)

        return self._backlog.store(_by_audience(list(blobs)), write, skip_locked=skip_locked)


def _by_audience(entries: Sequence[Pending]) -> dict[Audience, list[Pending]]:
    groups = defaultdict(list)
    for entry in entries:
        groups[entry.audience].append(entry)
    return groups

"""JSON documents under a namespace and a key, as LangGraph's store has them."""

from collections.abc import Callable, Iterator, Sequence
from datetime import timedelta
from itertools import islice
from typing import Any

from wellkept._core import checks, labels
from wellkept._core.checks import Checks, require
from wellkept._core.kinds import RecordKind, RestoreRules
from wellkept._core.payloads import Payload
from wellkept._core.records import Record
from wellkept._recall.post_filter import search_until_enough
from wellkept._recall.request import Ranked
from wellkept._runtime.restarting import RestartableWriter
from wellkept._runtime.writer import Fields, Writer
from wellkept._stores.base import Store
from wellkept._stores.forgetting import RemovalPlan
from wellkept._stores.paging import newest_first
from wellkept.errors import InvalidInput

Namespace = tuple[str, ...]

_PAGE = 500


class ItemPayload(Payload, kw_only=True, frozen=True, forbid_unknown_fields=True):
    key: str
    value: dict[str, Any]
    ttl: float | None  # in seconds


ItemChange = tuple[Fields, ItemPayload | None]  # None deletes the item


def _check_restored(record: Record, check: Checks) -> None:
    item = STORE_ITEM.read(record)
    place = place_of(check, namespace_of(record), item.key)
    fits = record.key == place["key"] and set(record.labels) == set(place["labels"])
    require(fits, "Its key or its labels do not follow from its namespace.")
    if item.ttl is not None:
        checks.duration(item.ttl, "Its ttl")


STORE_ITEM = RecordKind(
    name="store_item",
    payload=ItemPayload,
    searchable=True,
    restore=RestoreRules(
        requires=("key", "parent"),
        check=_check_restored,
        unique_key_among=("store_item",),
        user_only=True,
        may_expire=True,
    ),
)
KIND = STORE_ITEM.name


def place_of(check: Checks, namespace: Namespace, key: str) -> Fields:
    """The fields by which an item is found."""
    if not namespace or not all(namespace):
        raise InvalidInput("A namespace needs at least one label, and no label may be empty.")
    path = check.id(".".join(namespace), "The namespace")
    if key != "":
        check.id(key, "The key")
    within = tuple(_inside(namespace[: depth + 1]) for depth in range(len(namespace)))
    # No label is empty or holds a dot, so two dots can only be the end of the namespace.
    return {"key": f"{path}..{key}", "parent": path, "labels": within}


def namespace_of(record: Record) -> Namespace:
    return tuple(str(record.parent).split("."))


def _inside(prefix: Namespace) -> str:
    return labels.metadata({"namespace": ".".join(prefix)})[0]


def words_of(value: Any, name: str = "") -> Iterator[str]:
    """A line for each text and number in a JSON value, after the name that it stands under."""
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from words_of(inner, key)
    elif isinstance(value, list):
        if words := ", ".join(line for item in value for line in words_of(item)):
            yield from words_of(words, name)
    elif value is not None and value != "":
        yield f"{name}: {value}" if name else str(value)


class Items(Store):
    """An item's `valid_from` is its last put: a read that renews it moves `updated_at` too."""

    _store = "values"

    def get(self, namespace: Namespace, key: str) -> Record | None:
        if not namespace:
            return None
        return self._access.first(
            KIND, self._access.own, key=place_of(self._check, namespace, key)["key"]
        )

    def search(
        self, prefix: Namespace, query: str | None, test: Callable[[Any], bool], count: int
    ) -> list[tuple[Record, float | None]]:
        """Those that match the query, best first, and then the others, the last put first.

        Only items whose value passes `test` count.
        """
        if prefix:
            self._check.id(".".join(prefix), "The namespace")
        within = (_inside(prefix),) if prefix else ()

        def passes(record: Record) -> bool:
            return test(STORE_ITEM.read(record).value)

        def search(limit: int) -> list[Ranked]:
            words, kinds = self._check.query(query), frozenset([KIND])
            return self._access.search(
                words, self._access.own, kinds=kinds, labels=within, limit=limit
            )

        hits = search_until_enough(search, passes, count) if query else []
        found: list[tuple[Record, float | None]] = [(hit.record, hit.score) for hit in hits]
        ranked = {hit.record.id for hit in hits}
        others = (item for item in self._all(within) if item.id not in ranked and passes(item))
        with self._access.snapshot():
            return found + [(item, None) for item in islice(others, count - len(found))]

    def namespaces(self) -> list[Namespace]:
        # Items are private, so the other audiences add nothing to the tally.
        return [tuple(path.split(".")) for path in self._access.tally(KIND, "parent")]

    def write(self, changes: Sequence[ItemChange]) -> None:
        """Apply all or none."""

        def work(writer: RestartableWriter) -> None:
            for fields, item in changes:
                self._apply(writer, fields, item)

        self._access.restartable("user").run(work)

    def renew(self, records: Sequence[Record]) -> None:
        """Start the lifetimes of these items again, if this scope may write."""
        ids = [record.id for record in records if record.expires_at]
        if not ids or "user" not in self._access.grants.write:
            return
        with self._access.write("user") as writer:
            for record in writer.find(KIND, ids=ids):
                writer.update(record, **_expiry(writer, STORE_ITEM.read(record)))

    def _apply(self, writer: RestartableWriter, fields: Fields, item: ItemPayload | None) -> None:
        # An expired item is replaced too, so that it does not linger beside the new one.
        old = next(iter(writer.find_even_expired(KIND, key=fields["key"])), None)
        if old and (item is None or (old.expires_at and old.expires_at <= writer.now)):
            RemovalPlan(writer, [old]).apply(self._access.runtime)
            old = None
        if item is not None:
            fields = fields | _expiry(writer, item) | {"payload": item, "valid_from": writer.now}
            writer.save(KIND, old, **fields)

    def _all(self, within: tuple[str, ...]) -> Iterator[Record]:
        read = 0
        while page := self._access.find(
            KIND, self._access.own, label=within or None, **newest_first("valid_from", _PAGE, read)
        ):
            yield from page
            read += len(page)


def _expiry(writer: Writer, item: ItemPayload) -> Fields:
    return {"expires_at": None if item.ttl is None else writer.now + timedelta(seconds=item.ttl)}

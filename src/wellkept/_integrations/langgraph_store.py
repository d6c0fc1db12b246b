"""LangGraph's store on a scope's items."""

from collections.abc import Callable, Iterable
from typing import Any

from langgraph.store.base import (
    BaseStore,
    GetOp,
    Item,
    ListNamespacesOp,
    Op,
    PutOp,
    Result,
    SearchItem,
    SearchOp,
    TTLConfig,
    get_text_at_path,
    validate_op_namespace,
)

from wellkept._core import blocks, checks
from wellkept._core.records import Audience, Record
from wellkept._integrations.item_filters import fields_test, has_end
from wellkept._integrations.scopes import AnyScope, ScopeSource
from wellkept._runtime.access import access_of
from wellkept._stores.adapted.items import (
    STORE_ITEM,
    ItemChange,
    ItemPayload,
    Items,
    Namespace,
    namespace_of,
    place_of,
    words_of,
)
from wellkept.errors import InvalidInput


class WellkeptStore(BaseStore):
    """Items that are private to a scope's user, searched by keywords and by meaning."""

    supports_ttl = True

    def __init__(
        self,
        scope: AnyScope | Callable[[tuple[str, ...]], AnyScope],
        *,
        ttl: TTLConfig | None = None,
    ) -> None:
        """For many users, pass a function from a namespace, or a prefix of one, to its scope."""
        self._source = ScopeSource(scope)
        self.ttl_config = _checked_ttl(ttl)

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        """Reads see the store as it was before the batch. One user's writes happen all or none."""
        listed = [_checked(op) for op in ops]
        writes: dict[tuple[int, Audience], tuple[Items, list[ItemChange]]] = {}
        for op in listed:
            if isinstance(op, PutOp):
                items = self._items(op.namespace)
                access = access_of(items)
                home = id(access.runtime), access.writable("user")
                writes.setdefault(home, (items, []))[1].append(_change(access.check, op))
        results = [self._read(op) for op in listed]
        for items, changes in writes.values():
            items.write(changes)
        return results

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        """`batch`, on a thread."""
        return await self._source.run(self.batch, list(ops))

    def _read(self, op: Op) -> Result:
        if isinstance(op, GetOp):
            items = self._items(op.namespace)
            record = items.get(op.namespace, op.key)
            items.renew([record] if record and op.refresh_ttl else [])
            return Item(**_fields(record)) if record else None
        if isinstance(op, SearchOp):
            return self._search(op)
        return self._namespaces(op) if isinstance(op, ListNamespacesOp) else None

    def _search(self, op: SearchOp) -> list[SearchItem]:
        items = self._items(op.namespace_prefix)
        test = fields_test(access_of(items).check.json_object(op.filter, "filter"))
        prefix, page = tuple(op.namespace_prefix), _page(op)
        found = items.search(prefix, op.query, test, page.stop)[page]
        items.renew([record for record, _ in found if op.refresh_ttl])
        return [SearchItem(**_fields(record), score=score) for record, score in found]

    def _namespaces(self, op: ListNamespacesOp) -> list[Namespace]:
        ends = [
            (checks.choice(rule.match_type, "match_type", ("prefix", "suffix")), tuple(rule.path))
            for rule in op.match_conditions or ()
        ]
        prefixes = ((*path, "*") for end, path in ends if end == "prefix")
        known = max((path[: path.index("*")] for path in prefixes), key=len, default=())
        depth = checks.optional_count(op.max_depth, "max_depth")
        found = {
            namespace[:depth]
            for namespace in self._items(known).namespaces()
            if all(has_end(namespace, *end) for end in ends)
        }
        return sorted(found)[_page(op)]

    def _items(self, namespace: Namespace) -> Items:
        try:
            scope = self._source.get(tuple(namespace))
        except IndexError as error:
            raise InvalidInput(
                "That namespace is too short to say whose it is. A search or a listing covers "
                "one user, so give a prefix that names them."
            ) from error
        return Items(access_of(scope))


def _checked(op: Op) -> Op:
    if not isinstance(op, GetOp | PutOp | SearchOp | ListNamespacesOp):
        raise InvalidInput(f"A batch holds LangGraph's operations, not {type(op).__name__}.")
    validate_op_namespace(op)
    return op


def _checked_ttl(config: TTLConfig | None) -> TTLConfig | None:
    if config is None:
        return None
    if not isinstance(config, dict) or config.keys() - TTLConfig.__annotations__.keys():
        raise InvalidInput("ttl must be a dict with default_ttl, refresh_on_read or both.")
    if config.get("omit_expired") is False or config.get("sweep_interval_minutes") is not None:
        raise InvalidInput(
            "Expired items are never returned, and memory.consolidate() deletes them. "
            "Remove omit_expired and sweep_interval_minutes."
        )
    _seconds(config.get("default_ttl"))
    return config.copy()


def _seconds(minutes: object) -> float | None:
    if minutes is None:
        return None
    return checks.duration(checks.number(minutes, "ttl") * 60, "ttl").total_seconds()


def _change(check: checks.Checks, op: PutOp) -> ItemChange:
    place = place_of(check, tuple(op.namespace), op.key)
    if op.value is None:
        return place, None
    value = check.json_object(op.value, "The value")
    lines: Iterable[str] = ()
    if op.index is None:
        lines = words_of(value)
    elif op.index is not False:
        paths = check.ids(op.index, "index")
        lines = (text for path in paths for text in get_text_at_path(value, path))
    text = check.text(blocks.strip("\n".join(lines)), "The text to index", blank=True)
    item = ItemPayload(key=op.key, value=value, ttl=_seconds(op.ttl))
    return place | {"text": text, "searchable": bool(text.strip())}, item


def _page(op: SearchOp | ListNamespacesOp) -> slice:
    offset = checks.count(op.offset, "offset")
    return slice(offset, offset + checks.count(op.limit, "limit"))


def _fields(record: Record) -> dict[str, Any]:
    return {
        "namespace": namespace_of(record),
        "key": STORE_ITEM.read(record).key,
        "value": STORE_ITEM.read(record).value,
        "created_at": record.recorded_at,
        "updated_at": record.valid_from,
    }

"""The registered kinds of memory, and the tables that derive from their declarations."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence

from wellkept._context.section import Section
from wellkept._core import checks
from wellkept._core.kinds import OWN_TOOLS, RECORD_KINDS, SEARCHABLE_KINDS, SILENT_KINDS
from wellkept._core.settings import STORES
from wellkept._kinds.declaration import MemoryKind
from wellkept._runtime.access import Access
from wellkept._stores.keys import API_KEY
from wellkept._stores.receipts import RECEIPT
from wellkept._tools.operation import Operation
from wellkept.errors import StoreDisabled

KINDS: dict[str, MemoryKind] = {}
TOOLS: dict[str, Operation] = {}  # model tools, MCP and HTTP are all made from these

# Small models choose better among few tools.
COMPACT_TOOLS = (
    "memory_search",
    "memory_remember",
    "memory_forget",
    "memory_get_category",
    "memory_get_recent",
)
_SERVER_RECORDS = (API_KEY, RECEIPT)  # they belong to no kind of memory


def register(kinds: Sequence[MemoryKind]) -> None:
    """Make these the kinds of memory, in place of any that were registered before."""
    records = [*_SERVER_RECORDS, *(record for kind in kinds for record in kind.records)]
    routes = [route for kind in kinds for route in kind.routes]
    _require_unique("kinds of memory", [kind.name for kind in kinds])
    _require_unique("kinds of record", [record.name for record in records])
    _require_unique("tools", [tool.name for kind in kinds for tool in kind.tools])
    _require_unique("routes", [f"{route.method} {route.path}" for route in routes])

    for table in (KINDS, TOOLS, RECORD_KINDS, SEARCHABLE_KINDS, SILENT_KINDS, OWN_TOOLS):
        table.clear()
    for kind in kinds:
        KINDS[kind.name] = kind
        TOOLS.update({tool.name: tool for tool in kind.tools})
        searchable = (record.name for record in kind.records if record.searchable)
        SEARCHABLE_KINDS.update(dict.fromkeys(searchable, kind.name))
    STORES[:] = KINDS
    RECORD_KINDS.update({record.name: record for record in records})
    SILENT_KINDS.update(record.name for record in records if not record.sends_events)
    OWN_TOOLS.update([*TOOLS, "memory_context"])  # that one is offered over MCP alone


def _require_unique(what: str, names: list[str]) -> None:
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise ValueError(f"Two {what} are named {repeated[0]!r}.")


def store_class(name: str, scope: object) -> Callable[[Access], object]:
    """For a scope's `__getattr__`, so it raises `AttributeError` if no kind has such a store."""
    if name in KINDS and (store := KINDS[name].store):
        return store
    raise AttributeError(
        f"{type(scope).__name__!r} object has no attribute {name!r}", name=name, obj=scope
    )


def enabled_sections(access: Access) -> list[Section]:
    """In the order in which a context shows them."""
    enabled = (kind for kind in KINDS.values() if access.runtime.enabled(kind.name))
    sections = (section for kind in enabled for section in kind.sections)
    return sorted(sections, key=lambda section: section.position)


def chosen_tools(access: Access, names: Collection[str] | None) -> list[Operation]:
    """Those named, the "compact" few, or all of the enabled stores'."""
    store_of = {tool.name: kind.name for kind in KINDS.values() for tool in kind.tools}
    if names is None or names == "compact":
        offered = TOOLS if names is None else COMPACT_TOOLS
        return [TOOLS[name] for name in offered if access.runtime.enabled(store_of[name])]
    wanted = [
        checks.choice(name, "Each tool name", TOOLS) for name in access.check.ids(names, "names")
    ]
    for name in wanted:
        if not access.runtime.enabled(store := store_of[name]):
            raise StoreDisabled(f"{name} needs the store '{store}', which is switched off.")
    return [TOOLS[name] for name in wanted]

"""What a kind of memory declares about itself. The rest of the library derives from that."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from wellkept._context.section import Section
from wellkept._core.kinds import RecordKind
from wellkept._core.payloads import Payload
from wellkept._kinds.routes import Route
from wellkept._runtime.access import Access
from wellkept._tools.operation import Operation


class Display(NamedTuple):
    """How the inspector shows one kind of record."""

    icon: str = "braces"  # a name in the inspector's vendor/lucide/icons.js
    tone: str = "slate"  # a `data-tone` in its style sheets
    name: str | None = None  # else the kind's name, with a capital
    plural: str | None = None  # else that name with an s
    view: str | None = None  # the page that shows it in full; `{id}` stands for that field of it
    also_forgotten: str | None = None  # a sentence for the dialog that asks before forgetting one
    retract_path: str | None = None  # the route that says that one no longer holds


@dataclass(frozen=True, kw_only=True, eq=False)
class MemoryKind:
    name: str  # in `Settings.disabled_stores`, and as an attribute of a scope
    store: Callable[[Access], object] | None = None  # the class behind that attribute
    records: Sequence[RecordKind[Payload]] = ()
    sections: Sequence[Section] = ()
    tools: Sequence[Operation] = ()
    routes: Sequence[Route] = ()
    display: Mapping[RecordKind[Payload], Display] = field(default_factory=dict)

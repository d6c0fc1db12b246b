"""The kinds of record that may be restored, each with the rules that its store keeps."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel

from wellkept._core import checks
from wellkept._core.checks import Checks
from wellkept._core.records import Record
from wellkept._messages.validate import checked_message
from wellkept._stores.facts.fact import FACT
from wellkept._stores.files.paths import parse_path
from wellkept._stores.files.tree import ENTRY_KINDS, inside
from wellkept._stores.graph.edge import end_labels, ends
from wellkept._stores.learnings.learning import ORIGINS
from wellkept._stores.links import LINKED_KINDS
from wellkept._stores.sessions.state import SESSION
from wellkept._stores.sessions.stored import unpack
from wellkept._stores.values.value import LIFETIMES, kind_of
from wellkept._transfer.restoring import adapted, shapes
from wellkept.errors import InvalidInput

Required = tuple[Literal["key", "parent", "state"], ...]


@dataclass(frozen=True, slots=True)
class Kind:
    shape: type[BaseModel] = shapes.Data
    requires: Required = ()
    check: Callable[[Record, Checks], object] = lambda _record, _check: None
    parent: str | None = None  # the kind of the record whose id is its parent
    rivals: tuple[str, ...] = ()  # among these kinds, its key may occur only once
    pooled: bool = False  # or once for each author
    private: bool = False  # it lies only in a user's own audience
    expires: bool = False
    edited: bool = True
    composed: bool = False  # its text joins several, each of which is within the limit
    own_labels: tuple[str, ...] = ()  # of the prefixes in RESERVED_LABELS
    last_position: int = shapes.LAST_POSITION


# Whatever kind of record carries one of these is taken for the kind that should.
RESERVED_LABELS = ("by:", "cites:", "in:", "core:")


def require(condition: object, what: str) -> None:
    if not condition:
        raise InvalidInput(what)


def _labels(record: Record, prefix: str) -> set[str]:
    return {label for label in record.labels if label.startswith(prefix)}


def _check_message(record: Record, check: Checks) -> None:
    check.id(record.parent, "Its session")
    _, extras = checked_message(unpack(record), check, "Its message")
    require(not extras, "Its message holds fields that belong to the record.")


def _check_session(record: Record, check: Checks) -> None:
    SESSION.restore.check(record, check)  # type: ignore[union-attr]


def _check_fact(record: Record, check: Checks) -> None:
    FACT.restore.check(record, check)  # type: ignore[union-attr]


def _check_path(record: Record, check: Checks) -> None:
    path = parse_path(check, record.key, "Its key")
    is_placed = str(path) == record.key and path.visibility == record.audience.visibility
    require(is_placed and not path.is_top, "Its path does not fit its visibility.")
    is_labelled = _labels(record, "in:") == set(map(inside, path.parents))
    require(is_labelled, "Its labels do not follow from its path.")


def _check_value(record: Record, check: Checks) -> None:
    check.id(record.key, "Its key")
    check.json(record.data["value"], "Its value")
    lifetime = checks.choice(record.parent, "Its parent", LIFETIMES)
    require(record.kind == kind_of(lifetime), "Its kind does not fit its lifetime.")


def _check_learning(record: Record, check: Checks) -> None:
    check.text(record.text, "Its text")
    origin = checks.choice(record.state, "Its state", ORIGINS)
    is_private = record.audience.visibility == "user"
    require(is_private or origin != "extraction", "An extracted learning cannot be shared.")


def _check_correction(record: Record, _check: Checks) -> None:
    require(bool(record.parent) == bool(record.data["entity_key"]), "Its parent is not its entity.")


def _check_tally(record: Record, _check: Checks) -> None:
    tally, slack = record.data["tally"], 1 + 1e-9
    is_sound = tally["total"] <= tally["count"] and tally["weight"] <= tally["count"] * slack
    require(is_sound and tally["gain"] <= tally["weight"] * slack, "Its outcomes do not add up.")


def _check_edge(record: Record, _check: Checks) -> None:
    source, target = ends(record)
    expected = {*end_labels([source], "out"), *end_labels([target], "in")}
    is_labelled = _labels(record, "out:") | _labels(record, "in:") == expected
    require(is_labelled, "Its labels do not follow from its ends.")


def _pooled(name: str, shape: type[BaseModel], *, grouped: bool = False) -> dict[str, Kind]:
    needed: Required = ("key", "parent") if grouped else ("key",)
    return {name: Kind(shape, needed, _check_tally, rivals=(name,), pooled=True, composed=True)}


_VALUE = Kind(
    shapes.Value,
    ("key", "parent"),
    _check_value,
    rivals=("value", "session_value"),
    expires=True,
    last_position=shapes.LAST_MICROS,
)

KINDS: dict[str, Kind] = {
    "session": Kind(shapes.Session, ("key",), _check_session, private=True, own_labels=("cites:",)),
    "message": Kind(
        shapes.Message,
        ("parent",),
        _check_message,
        private=True,
        edited=False,
        composed=True,
        own_labels=("cites:",),
    ),
    "forgotten": Kind(shapes.Stub, ("key", "parent"), _check_message, private=True, edited=False),
    "summary": Kind(shapes.Summary, ("parent",), private=True, edited=False),
    "extraction": Kind(shapes.Extraction, ("key",), rivals=("extraction",), private=True),
    "fact": Kind(shapes.Fact, (), _check_fact, expires=True, own_labels=("core:",)),
    "entity": Kind(shapes.Entity, private=True, composed=True),
    "entity_fact": Kind(shapes.EntityFact, ("key",), parent="entity", private=True, composed=True),
    "edge": Kind(
        shapes.Edge,
        ("key", "state"),
        _check_edge,
        parent="entity",
        private=True,
        composed=True,
        own_labels=("in:",),
    ),
    "learning": Kind(shapes.Data, ("key",), _check_learning),
    "correction": Kind(shapes.Correction, ("state",), _check_correction, composed=True),
    "decision": Kind(shapes.Decision, edited=False),
    "decision_outcome": Kind(
        shapes.DecisionOutcome, parent="decision", edited=False, composed=True
    ),
    "link": Kind(shapes.Data, ("key",)),
    "goal": Kind(shapes.Goal, private=True),
    "goal_plan": Kind(shapes.Plan, parent="goal", private=True),
    "goal_step": Kind(
        shapes.Step, ("key",), parent="goal", private=True, last_position=shapes.LAST_MICROS
    ),
    "file": Kind(
        shapes.Data, (), _check_path, rivals=ENTRY_KINDS, expires=True, own_labels=("in:",)
    ),
    "folder": Kind(
        shapes.Data, (), _check_path, rivals=ENTRY_KINDS, private=True, own_labels=("in:",)
    ),
    "file_version": Kind(parent="file", expires=True, edited=False),
    "store_item": Kind(
        adapted.StoreItem,
        ("key", "parent"),
        adapted.check_store_item,
        rivals=("store_item",),
        private=True,
        expires=True,
    ),
    "mem0": Kind(adapted.Mem0, ("key", "state"), adapted.check_mem0, private=True),
    "value": _VALUE,
    "session_value": _VALUE,
    **_pooled("pattern", shapes.Pattern, grouped=True),
    **_pooled("pattern_outcome", shapes.Tallied),
    **_pooled("procedure", shapes.Procedure),
    **_pooled("procedure_outcome", shapes.Tallied),
    **_pooled("tool_entry", shapes.ToolEntry, grouped=True),
    **_pooled("tool_totals", shapes.Tallied),
}


def references(record: Record) -> Iterator[tuple[str, tuple[str, ...]]]:
    """The ids that a store takes to be records of the same audience, with their kinds."""
    if parent := KINDS[record.kind].parent:
        yield str(record.parent), (parent,)
    if record.kind == "edge":
        yield record.data["target_id"], ("entity",)
    if record.kind == "link":
        yield from ((end, LINKED_KINDS) for end in str(record.key).split())

"""Making the read-only results that callers get from records and their payloads."""

from collections.abc import Callable
from operator import attrgetter
from typing import TYPE_CHECKING, Any, TypeVar

from wellkept._core.frozen import freeze
from wellkept._core.payloads import Payload
from wellkept._core.records import Record

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

_Result = TypeVar("_Result", bound="DataclassInstance")

# What any reader of a record may see of it, by the names that results use.
_SAME_NAME = ("id", "kind", "text", "key", "position", "importance")
_TIMES = ("valid_from", "recorded_at", "updated_at", "expires_at")
_FROM_RECORD: dict[str, Callable[[Record], object]] = {
    **{name: attrgetter(name) for name in (*_SAME_NAME, *_TIMES)},
    "at": attrgetter("valid_from"),
    "created_at": attrgetter("recorded_at"),
    "invalidated_at": attrgetter("valid_to"),
    "visibility": attrgetter("audience.visibility"),
    "private_to_project": lambda record: bool(record.audience.project),
}


def as_result(
    result_type: type[_Result], record: Record, payload: Payload | None = None, /, **given: Any
) -> _Result:
    """Each field that is not given is the payload's of that name, or else the record's."""
    in_payload = payload.__struct_fields__ if payload else ()
    for name in result_type.__dataclass_fields__.keys() - given.keys():
        if name in in_payload:
            value = getattr(payload, name)
            given[name] = value if isinstance(value, tuple) else freeze(value)
        else:
            given[name] = _FROM_RECORD[name](record)
    return result_type(**given)

"""Payloads: the typed form of `Record.data`. Each kind of record has its own."""

import re
from typing import Annotated, Any, TypeVar

import msgspec
from msgspec import Meta

from wellkept._core.records import Record
from wellkept.errors import DamagedDatabase

LAST_MICROS = 253_370_764_800_000_000  # the end of the year 9998
LAST_POSITION = 2**30
_FIRST_MICROS = -62_104_060_800_000_000  # the start of the year 2
_DAY_MICROS = 86_400_000_000  # a time may be given in any zone

Micros = Annotated[int, Meta(ge=_FIRST_MICROS - _DAY_MICROS, le=LAST_MICROS + _DAY_MICROS)]
Count = Annotated[int, Meta(ge=0, le=2**53)]
Position = Annotated[int, Meta(ge=0, le=LAST_POSITION)]
Amount = Annotated[float, Meta(ge=0, le=1e300)]
Fraction = Annotated[float, Meta(ge=0, le=1 + 1e-9)]
Name = Annotated[str, Meta(min_length=1)]


class Payload(msgspec.Struct, kw_only=True, frozen=True, omit_defaults=True):
    """A field that has its default is not stored. Make a changed copy with `replace`."""

    def to_data(self) -> dict[str, Any]:
        data: dict[str, Any] = msgspec.to_builtins(self, str_keys=True)  # as JSON will hold it
        return data


class CommonPayload(Payload, kw_only=True, frozen=True):
    """What search, context and forgetting look for in a record of any kind."""

    sources: dict[str, str | None] = {}  # the messages that it came from, each with a quote
    stated: bool = False  # someone also stated it, so it outlives those messages
    metadata: dict[str, Any] = {}


replace = msgspec.structs.replace

_Payload = TypeVar("_Payload", bound=Payload)


def decode(record: Record, payload_type: type[_Payload]) -> _Payload:
    """A stored record's data as that type. `RecordKind.read` also keeps the result."""
    try:
        return msgspec.convert(record.data, payload_type)
    except msgspec.ValidationError as error:
        raise DamagedDatabase(
            f"The {record.kind} {record.id} is damaged: its data does not fit its kind. "
            "Run `wellkept doctor`, or restore a backup."
        ) from error


def wrong_field(error: msgspec.ValidationError) -> tuple[str, str]:
    """Its path, such as `.tags[0]`, and the reason. Not its value, which may be private."""
    reason, path = re.split(r" - at (?:`key` in )?`\$|\Z", str(error), maxsplit=1)
    path = path.removesuffix("`")
    if named := re.fullmatch("(Object .*? field) `(.*)`", reason, flags=re.DOTALL):
        return f"{path}.{named[2]}", named[1]
    if reason.startswith("Invalid enum value"):
        return path, "It is not one of the allowed values"
    return path, reason

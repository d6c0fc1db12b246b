"""Reading a file of probes, which may have messages to store between them."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

import msgspec

from wellkept._core import checks
from wellkept._evaluation.probe import Probe
from wellkept._transfer import decoding
from wellkept._transfer.json_stream import JsonStream
from wellkept._transfer.sources import Unreadable
from wellkept.errors import InvalidInput

_LISTS = ("must", "must_not", "current", "core", "not_core")


class StoredMessage(
    msgspec.Struct, kw_only=True, frozen=True, forbid_unknown_fields=True, omit_defaults=True
):
    """`session` and what `Session.add` takes, which checks the rest."""

    role: str
    content: Any
    session: str = "chat"
    at: datetime | None = None
    name: str | None = None
    tool_calls: Any = None
    tool_call_id: str | None = None
    metadata: Any = None


class Line(NamedTuple):
    number: int
    entry: Probe | StoredMessage


class ProbeFile(NamedTuple):
    path: Path
    lines: list[Line]

    @property
    def has_messages(self) -> bool:
        return any(isinstance(line.entry, StoredMessage) for line in self.lines)


@contextmanager
def naming_the_line(path: Path, number: int) -> Iterator[None]:
    try:
        yield
    except (InvalidInput, msgspec.ValidationError) as error:
        raise InvalidInput(f"{path}, line {number}: {error}") from None


def read_probe_file(path: Path) -> ProbeFile:
    """JSON Lines or a JSON array. The first fault in it is raised, since a score needs it whole."""

    def refuse(place: str, cause: str) -> NoReturn:
        raise InvalidInput(f"{path}, {place}: {cause}")

    file = ProbeFile(path, [])
    try:
        for value, place, _ in JsonStream(_decoded(path.read_bytes()), refuse):
            number = int(place.removeprefix("line ").partition(",")[0])
            with naming_the_line(path, number):
                file.lines.append(Line(number, _entry(value)))
    except OSError as error:
        raise InvalidInput(f"{path} cannot be read: {error.strerror}.") from None
    except Unreadable as error:
        raise InvalidInput(f"{path}: {error}") from None
    if not any(isinstance(line.entry, Probe) for line in file.lines):
        example = '{"message": "Where do I live?", "must": "Berlin"}'
        raise InvalidInput(f"{path} has no probes. A probe is a line such as {example}.")
    if file.has_messages:
        _check_order(file)
    return file


def _decoded(data: bytes) -> Iterator[str]:
    encoding = decoding.detect_encoding([data])
    if encoding == decoding.WESTERN:
        return decoding.decode_western([data])
    return decoding.decode([data], encoding, "replace")


def _entry(value: object) -> Probe | StoredMessage:
    if not isinstance(value, dict) or not {"message", "role"} & value.keys():
        raise InvalidInput("It must be an object: a probe has `message`, a stored message `role`.")
    if value.get("at") is not None:
        value["at"] = checks.aware(checks.parsed_time(value["at"], "`at`"))
    if "role" in value:
        return msgspec.convert(value, StoredMessage)
    value |= {name: [value[name]] for name in _LISTS if isinstance(value.get(name), str)}
    probe = msgspec.convert(value, Probe)
    if probe.max_recalled is None and not any(map(value.get, (*_LISTS, "outdated"))):
        names = ", ".join((*_LISTS, "outdated"))
        raise InvalidInput(f"The probe has nothing to check. Give it {names} or max_recalled.")
    return probe


def _check_order(file: ProbeFile) -> None:
    latest = None
    for number, entry in file.lines:
        if entry.at and latest and entry.at < latest:
            with naming_the_line(file.path, number):
                raise InvalidInput("Its `at` is before an earlier line's. Sort the lines by time.")
        latest = entry.at or latest

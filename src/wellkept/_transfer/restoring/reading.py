"""Reading an export file. Every line is checked, and one bad line refuses the file."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, NoReturn, TypeVar

import msgspec

from wellkept._core import checks, labels
from wellkept._core.checks import Checks, require
from wellkept._core.kinds import RECORD_KINDS, RestoreRules, restore_rules
from wellkept._core.payloads import wrong_field
from wellkept._core.records import GLOBAL, Audience, Author, Record
from wellkept._core.settings import Settings
from wellkept._transfer import lines
from wellkept._transfer.json_stream import JsonStream
from wellkept._transfer.lines import Header, RecordLine
from wellkept._transfer.report import quoted
from wellkept._transfer.sources import Unreadable
from wellkept.errors import InvalidInput

_NESTING_IN_DATA = 4  # a store wraps a caller's JSON in a few levels of its own
_TEXTS_JOINED = 32
_KEY_GROWTH = 4  # a key may join ids, and folding its case may lengthen it
# Whatever kind of record carries one of these is taken for the kind that should.
_RESERVED_LABELS = {"by:", "cites:", "in:", "core:"}

_Decoded = TypeVar("_Decoded")


@dataclass(frozen=True, slots=True)
class ExportFile:
    name: str
    text: Callable[[], Iterator[str]]
    settings: Settings

    def header(self) -> Header:
        place, value = next(self._values(), ("line 1", None))
        with self.at(place):
            version = value.get("version") if isinstance(value, dict) else None
            if isinstance(version, int) and version > lines.VERSION:
                raise InvalidInput("A newer release wrote this export. Upgrade wellkept.")
            is_ours = isinstance(value, dict) and value.get("format") == lines.FORMAT
            require(is_ours, "It is not the header of a wellkept export.")
            return _decoded(Header, value)

    def records(self, tenant: str) -> Iterator[tuple[str, Record]]:
        """Each record with its place, as if the file were of `tenant`."""
        values, count = self._values(), 0
        next(values, None)
        reader = _RecordReader(self.settings, tenant)
        for place, value in values:
            if isinstance(value, dict) and value.get("end") is True:
                if value.get("records") != count:
                    self.refuse(place, f"It counts other than the {count:,} records before it.")
                if extra := next(values, None):
                    self.refuse(extra[0], "It follows the export's last line.")
                return
            count += 1
            with self.at(place):
                yield place, reader.read(value)
        self.refuse(f"after record {count:,}", "The export is cut short.")

    @contextmanager
    def at(self, place: str) -> Iterator[None]:
        """Bad input inside the block refuses the file, and the error names this place."""
        try:
            yield
        except InvalidInput as error:
            self.refuse(place, error)

    def refuse(self, place: str, reason: object) -> NoReturn:
        kind = type(reason) if isinstance(reason, InvalidInput) else InvalidInput
        raise kind(f"{self.name}, {place}: {reason} Nothing of it was restored.") from None

    def _values(self) -> Iterator[tuple[str, Any]]:
        try:
            for element in JsonStream(self.text(), self.refuse):
                yield element.place, element.value
        except Unreadable as error:
            raise InvalidInput(f"{self.name}: {error} Nothing of it was restored.") from error


class _RecordReader:
    def __init__(self, settings: Settings, tenant: str) -> None:
        self._tenant = tenant
        self._check = Checks(settings)
        self._wider_check = Checks(
            replace(
                settings,
                max_json_depth=settings.max_json_depth + _NESTING_IN_DATA,
                max_id_length=settings.max_id_length * _KEY_GROWTH,
            )
        )
        most = settings.max_text_bytes * _TEXTS_JOINED
        self._joined_check = Checks(replace(settings, max_text_bytes=most))

    def read(self, value: object) -> Record:
        line = _decoded(RecordLine, value)
        author = None if line.author is None else self._author(line.author)
        writers = [*filter(None, [author]), *map(self._author, line.also_stated_by)]
        signed = () if line.visibility == "user" else map(labels.written_by, writers)
        times: dict[str, Any] = {
            name: checks.in_utc(checks.parsed_time(moment, name))
            for name in lines.TIMES
            if (moment := getattr(line, name)) is not None
        }
        record = Record(
            id=line.id,
            kind=line.kind,
            audience=self._audience(line),
            author=author,
            serial=line.serial,
            labels=tuple(dict.fromkeys((*line.labels, *signed))),
            importance=line.importance,
            **{name: getattr(line, name) for name in lines.AS_STORED},
            **times,
        )
        if rules := restore_rules(record.kind):
            self._require_valid(record, rules, line.labels)
        return record

    def _author(self, name: str) -> Author:
        return Author(self._tenant, self._check.id(name, "An author"))

    def _audience(self, line: RecordLine) -> Audience:
        is_private = line.visibility == "user"
        require(is_private or not line.project, "A shared record cannot be private to a project.")
        if line.visibility in ("tenant", "global"):
            return GLOBAL if line.visibility == "global" else Audience(self._tenant, "tenant", "")
        is_own = not is_private or line.author in (None, line.audience)
        require(is_own, "A private record's author must be its audience.")
        name = self._check.id(line.audience, "audience")
        project = line.project and self._check.id(line.project, "project")
        return Audience(self._tenant, line.visibility, name, project)

    def _require_valid(
        self, record: Record, rules: RestoreRules, given_labels: tuple[str, ...]
    ) -> None:
        kind = RECORD_KINDS[record.kind]
        limits = self._joined_check if rules.joined_text else self._check
        for name in ("text", "hidden_text"):
            limits.text(getattr(record, name), name, blank=True)
        for name in ("key", "parent", "state"):
            value = getattr(record, name)
            if value or name in rules.requires or (name == "parent" and rules.parent_kind):
                self._wider_check.id(value, name)
        self._joined_check.json(given_labels, "labels")
        _decoded(kind.payload, self._wider_check.json(record.data, "data"), "data")
        reserved = tuple(_RESERVED_LABELS.difference(rules.reserved_labels))
        for condition, what in (
            (any(label.startswith(reserved) for label in given_labels), "carry one of its labels"),
            (rules.user_only and record.audience.visibility != "user", "be shared"),
            (record.expires_at and not rules.may_expire, "expire"),
            (record.searchable and not kind.searchable, "be searchable"),
            (record.position > rules.last_position, "have so high a position"),
            (record.valid_to and record.valid_to < record.valid_from, "end before it begins"),
        ):
            require(not condition, f"A record of the kind {record.kind} cannot {what}.")
        rules.check(record, self._check)


def _decoded(target: type[_Decoded], value: object, name: str = "") -> _Decoded:
    """The error names the field that is wrong, but not its value, which may be private."""
    try:
        return msgspec.convert(value, target)
    except UnicodeError:
        raise InvalidInput("It must be an object of valid text.") from None
    except msgspec.ValidationError as error:
        path, reason = wrong_field(error)
        field = quoted((name + path).removeprefix(".")) if name or path else "It"
        raise InvalidInput(f"{field} is wrong. {reason}.") from None

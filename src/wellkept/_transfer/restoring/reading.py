"""Reading an export file. Every line is checked, and one bad line refuses the file."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Annotated, Any, NoReturn

from pydantic import BaseModel, Field, ValidationError

from wellkept._core import checks, labels
from wellkept._core.checks import Checks
from wellkept._core.kinds import SEARCHABLE_KINDS
from wellkept._core.records import (
    DEFAULT_IMPORTANCE,
    GLOBAL,
    ID_LENGTH,
    Audience,
    Author,
    Record,
    Visibility,
)
from wellkept._core.settings import Settings
from wellkept._transfer import lines
from wellkept._transfer.json_stream import JsonStream
from wellkept._transfer.report import quoted
from wellkept._transfer.restoring.kinds import KINDS, RESERVED_LABELS, require
from wellkept._transfer.restoring.shapes import Closed, Open, Position
from wellkept._transfer.sources import Unreadable
from wellkept.errors import InvalidInput

_NESTING_IN_DATA = 4  # a store wraps a caller's JSON in a few levels of its own
_TEXTS_COMPOSED = 32
_KEY_GROWTH = 4  # a key may join ids, and folding its case may lengthen it


class Header(Open):
    version: Annotated[int, Field(ge=1)]
    tenant: str
    user: str | None = None


class _Line(Closed):
    id: Annotated[str, Field(pattern=f"^[a-z]{{{ID_LENGTH}}}$")]
    kind: str
    visibility: Visibility
    audience: str = ""
    author: str | None = None
    also_stated_by: list[str] = Field(default_factory=list)
    serial: Position = 0
    text: str = ""
    hidden_text: str = ""
    searchable: bool = False
    data: dict[str, Any] = Field(default_factory=dict)
    key: str | None = None
    parent: str | None = None
    position: Annotated[int, Field(ge=0)] = 0
    state: str = ""
    labels: list[str] = Field(default_factory=list)
    importance: Annotated[float, Field(ge=0, le=1)] = DEFAULT_IMPORTANCE
    valid_from: str
    valid_to: str | None = None
    recorded_at: str
    updated_at: str
    expires_at: str | None = None


@dataclass(frozen=True, slots=True)
class ExportFile:
    name: str
    text: Callable[[], Iterator[str]]
    settings: Settings

    def header(self) -> Header:
        place, value = next(self._values(), ("line 1", None))
        try:
            version = value.get("version") if isinstance(value, dict) else None
            if isinstance(version, int) and version > lines.VERSION:
                raise InvalidInput("A newer release wrote this export. Upgrade wellkept.")
            is_ours = isinstance(value, dict) and value.get("format") == lines.FORMAT
            require(is_ours, "It is not the header of a wellkept export.")
            header: Header = _validated(Header, value)
            return header
        except InvalidInput as error:
            self.refuse(place, error)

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
            try:
                yield place, reader.read(value)
            except InvalidInput as error:
                self.refuse(place, error)
        self.refuse(f"after record {count:,}", "The export is cut short.")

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
        self._roomy = Checks(
            replace(
                settings,
                max_json_depth=settings.max_json_depth + _NESTING_IN_DATA,
                max_id_length=settings.max_id_length * _KEY_GROWTH,
            )
        )
        most = settings.max_text_bytes * _TEXTS_COMPOSED
        self._composed = Checks(replace(settings, max_text_bytes=most))

    def read(self, value: object) -> Record:
        line = _validated(_Line, value)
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
        if record.kind in KINDS:
            self._require_sound(record, line.labels)
        return record

    def _author(self, name: str) -> Author:
        return Author(self._tenant, self._check.id(name, "An author"))

    def _audience(self, line: _Line) -> Audience:
        if line.visibility in ("tenant", "global"):
            return GLOBAL if line.visibility == "global" else Audience(self._tenant, "tenant", "")
        is_own = line.visibility != "user" or line.author in (None, line.audience)
        require(is_own, "A private record's author must be its audience.")
        return Audience(self._tenant, line.visibility, self._check.id(line.audience, "audience"))

    def _require_sound(self, record: Record, given_labels: list[str]) -> None:
        kind = KINDS[record.kind]
        for name in ("text", "hidden_text"):
            limits = self._composed if kind.composed else self._check
            limits.text(getattr(record, name), name, blank=True)
        for name in ("key", "parent", "state"):
            value = getattr(record, name)
            if value or name in kind.requires or (name == "parent" and kind.parent):
                self._roomy.id(value, name)
        self._composed.json(given_labels, "labels")
        self._roomy.json(record.data, "data")
        _validated(kind.shape, record.data, "data.")
        reserved = tuple(set(RESERVED_LABELS) - set(kind.own_labels))
        for condition, what in (
            (any(label.startswith(reserved) for label in given_labels), "carry one of its labels"),
            (kind.private and record.audience.visibility != "user", "be shared"),
            (record.expires_at and not kind.expires, "expire"),
            (record.searchable and record.kind not in SEARCHABLE_KINDS, "be searchable"),
            (record.position > kind.last_position, "have so high a position"),
            (record.valid_to and record.valid_to < record.valid_from, "end before it begins"),
        ):
            require(not condition, f"A record of the kind {record.kind} cannot {what}.")
        kind.check(record, self._check)


def _validated(shape: type[Any], value: object, prefix: str = "") -> Any:
    try:
        model: BaseModel = shape.model_validate(value)
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        if not first["loc"]:
            raise InvalidInput("It must be an object of valid text.") from None
        field = prefix + ".".join(map(str, first["loc"]))
        raise InvalidInput(f"{quoted(field)} is wrong. {first['msg']}.") from None
    return model

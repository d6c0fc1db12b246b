"""An import reads its files twice: first to see whether it must refuse, and then to store."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from typing import IO

from wellkept._core import checks
from wellkept._runtime.access import Access
from wellkept._transfer.accounts import Accounts
from wellkept._transfer.conversations import ConversationSink
from wellkept._transfer.decoding import checked_encoding, decoded
from wellkept._transfer.detection import MANIFEST, read_items
from wellkept._transfer.items import (
    Conversation,
    Item,
    NamedEntity,
    Note,
    Reading,
    Relation,
    StatedFact,
)
from wellkept._transfer.knowledge import KnowledgeSink
from wellkept._transfer.notes import NoteSink
from wellkept._transfer.report import ImportReport, Tally
from wellkept._transfer.sources import MAX_BYTES, Sources, Unreadable
from wellkept._transfer.times import DATE_ORDERS, DateOrder, Times
from wellkept.errors import InvalidInput

PathLike = str | os.PathLike[str]
Importable = PathLike | IO[bytes] | Sequence[PathLike]
Progress = Callable[[float], None]  # is told the fraction done

_SURVEY_SHARE = 0.1  # of the whole time, roughly
_KNOWN = (
    "It reads ChatGPT, Claude, mem0, MCP memory and wellkept exports, messages with a 'role' and "
    "'content', CSV with a 'text' column, and Markdown."
)
_ONLY_LINKS = "This manifest holds only links. Download the zips that it lists, and import those."


@dataclass(frozen=True, slots=True, kw_only=True)
class Options:
    account: str | None
    session: str | None
    date_order: DateOrder | None
    encoding: str | None
    dry_run: bool


def import_files(
    access: Access,
    source: Importable,
    *,
    name: str | None = None,
    account: str | None = None,
    session: str | None = None,
    date_order: DateOrder | None = None,
    encoding: str | None = None,
    max_bytes: int = MAX_BYTES,
    dry_run: bool = False,
    progress: Progress | None = None,
) -> ImportReport:
    """Import paths, or a binary stream that is called `name`."""
    options = Options(
        account=access.check.optional_id(account, "account"),
        session=access.check.optional_id(session, "session"),
        date_order=None
        if date_order is None
        else checks.choice(date_order, "date_order", DATE_ORDERS),
        encoding=None if encoding is None else checked_encoding(encoding),
        dry_run=checks.flag(dry_run, "dry_run"),
    )
    with ExitStack() as closing:
        sources = find_sources(closing, source, access.check.optional_id(name, "name"), max_bytes)
        return _Import(access, sources, options, progress).run()


def find_sources(closing: ExitStack, given: object, name: str | None, max_bytes: int) -> Sources:
    sources = Sources(closing, checks.count(max_bytes, "max_bytes", least=1))
    if hasattr(given, "read"):
        own_name = getattr(given, "name", None)
        sources.add_stream(given, name or (own_name if isinstance(own_name, str) else "upload"))  # type: ignore[arg-type]
        return sources
    for path in given if isinstance(given, list | tuple) else [given]:
        if not isinstance(path, str | os.PathLike):
            raise InvalidInput("Pass a path, a list of paths, or a file opened in binary mode.")
        sources.add_path(path)
    return sources


class _Import:
    def __init__(
        self, access: Access, sources: Sources, options: Options, progress: Progress | None
    ) -> None:
        self._access = access
        self._sources = sources
        self._options = options
        self._progress = progress or (lambda _done: None)
        self._accounts = Accounts()
        self._tally = Tally()
        self._done = 0.0

    def run(self) -> ImportReport:
        self._access.writable("user")
        known = self._survey()
        self._accounts.choose(self._options.account)
        self._store(known)
        self._progress(1)
        return self._tally.report(dry_run=self._options.dry_run)

    def _survey(self) -> list[Reading]:
        """The files that hold something for us. Nothing is written."""
        files, known, links = self._sources.files, [], False
        self._tally.skipped["files that are not text, or are hidden"] = self._sources.passed_over
        total = sum(source.size for source in files)
        for source in files:
            times = Times(self._options.date_order)
            reading = Reading(source=source, tally=Tally(), times=times)
            for item in self._items(reading, total, _SURVEY_SHARE):
                self._accounts.see(item, source)
            times.require_settled(source.name)
            links = links or reading.format == MANIFEST
            if reading.format not in (None, MANIFEST):
                known.append(reading)
            elif reading.format is None:
                self._pass_over(reading)
        if not any(one.format != "claude-accounts" for one in known):
            cause = _ONLY_LINKS if links else next(iter(self._tally.problems), _KNOWN)
            raise InvalidInput(f"Nothing to import was found. {cause}")
        return known

    def _pass_over(self, reading: Reading) -> None:
        source, problem = reading.source, next(iter(reading.tally.problems), None)
        if source.named and problem:
            raise InvalidInput(str(problem))
        if source.named and not reading.has_text:
            raise InvalidInput(f"{source.name} is empty.")
        if source.named:
            raise InvalidInput(f"{source.name} holds nothing that wellkept can import. {_KNOWN}")
        if source.beside_chats:
            self._tally.skipped["other files of a chat export, which are read only if named"] += 1
        elif problem:
            self._tally.problem(problem.file, problem.place, problem.reason)
        else:
            self._tally.skipped["files that are empty or of no known format"] += 1

    def _store(self, known: list[Reading]) -> None:
        access, tally, dry_run = self._access, self._tally, self._options.dry_run
        conversations = ConversationSink(access, tally, dry_run=dry_run)
        knowledge = KnowledgeSink(access, tally, dry_run=dry_run)
        notes = NoteSink(access, tally, dry_run=dry_run)
        total = sum(one.source.size for one in known)
        self._done = _SURVEY_SHARE
        for surveyed in known:
            tally.formats[str(surveyed.format)] += 1
            reading = Reading(
                source=surveyed.source,
                tally=tally,
                times=surveyed.times,
                session=self._options.session,
            )
            for item in self._items(reading, total, 1 - _SURVEY_SHARE):
                with reading.record(item.place):
                    if objection := self._accounts.objection(item, reading.source):
                        reading.skip(objection)
                    elif isinstance(item, Conversation):
                        conversations.add(item, reading)
                    elif isinstance(item, Note):
                        notes.add(item, reading)
                    elif isinstance(item, StatedFact | NamedEntity | Relation):
                        knowledge.add(item, reading)
        conversations.flush()
        knowledge.flush()

    def _items(self, reading: Reading, total: int, share: float) -> Iterator[Item]:
        try:
            yield from read_items(self._text(reading, share / max(total, 1)), reading)
        except Unreadable as error:
            reading.problem("", error)

    def _text(self, reading: Reading, share_of_byte: float) -> Iterator[str]:
        def chunks() -> Iterator[bytes]:
            for chunk in reading.source.chunks():
                self._progress(min(self._done, 1))
                self._done += len(chunk) * share_of_byte
                yield chunk

        def guessed() -> None:
            reading.tally.repaired["files that are not UTF-8 read as Windows-1252"] += 1

        for piece in decoded(chunks(), self._options.encoding, guessed):
            reading.has_text = reading.has_text or bool(piece.strip(" \t\n[]{}"))
            yield piece

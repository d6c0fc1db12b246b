"""An import reads its files twice: first to see whether it must refuse, and then to store."""

from dataclasses import dataclass, field, replace
from typing import Any, get_args

from wellkept._core import checks, labels
from wellkept._core.advice import advice, option
from wellkept._runtime.access import Access
from wellkept._runtime.runtime import Runtime
from wellkept._transfer.accounts import Accounts
from wellkept._transfer.captured import HookedTurns
from wellkept._transfer.conversations import ConversationSink
from wellkept._transfer.detection import read_items
from wellkept._transfer.formats import slack
from wellkept._transfer.import_options import ImportOptions
from wellkept._transfer.items import (
    Conversation,
    Document,
    FileReading,
    Item,
    Knowledge,
    Note,
    Transcript,
)
from wellkept._transfer.json_formats import MANIFEST, ONLY_NAMES
from wellkept._transfer.knowledge import KnowledgeSink
from wellkept._transfer.lines import FORMAT
from wellkept._transfer.notes import NoteSink
from wellkept._transfer.options import DateOrder, Importable
from wellkept._transfer.pruning import prune
from wellkept._transfer.report import ImportReport, Tally
from wellkept._transfer.restoring.reading import ExportFile
from wellkept._transfer.restoring.restore import Restore
from wellkept._transfer.restoring.target import IntoScope, IntoTenant
from wellkept._transfer.sources import Source, Sources, open_sources
from wellkept._transfer.speakers import Speakers, names_in
from wellkept._transfer.texts import TextReader
from wellkept._transfer.times import TimeParser
from wellkept.errors import InvalidInput

_FIRST_PASS_SHARE = 0.1  # of the whole time, roughly
_TOO_DEEP = "Archives inside archives are read to one level. Unpack the outer ones first."
_KNOWN = (
    "It reads the chats of ChatGPT, Claude, Claude Code, Codex, Gemini CLI, Gemini's Takeout (as "
    "JSON), LibreChat, Open WebUI, Chatbot UI, ShareGPT, WhatsApp, Telegram (as JSON) and Slack; "
    "mem0, MCP memory and wellkept exports; messages with a 'role' and 'content'; CSV with a "
    "'text' column; and PDF, Word, HTML, Markdown, text and source files."
)
_ONLY_LINKS = "This manifest holds only links. Download the zips that it lists, and import those."


def import_files(access: Access, source: Importable, options: ImportOptions) -> ImportReport:
    """Import paths, or a binary stream."""
    access.writable("user")
    options = _checked(options, access.check)
    texts = TextReader(options.encoding, options.progress)
    with open_sources(source, options.name, options.max_bytes) as sources:
        return _Import(access, options, sources, texts).run()


def import_tenant(
    runtime: Runtime, tenant: str, source: Importable, options: ImportOptions
) -> ImportReport:
    """Restore exports into a tenant, each record with its own audience and author."""
    target = IntoTenant(runtime, runtime.check.id(tenant, "tenant"))
    dry_run, tally = checks.flag(options.dry_run, "dry_run"), Tally()
    texts = TextReader(None, options.progress)
    with open_sources(source, None, options.max_bytes) as sources:
        checks.require(sources.files, "No export was found there.")
        texts.next_stage(2 * sum(file.size for file in sources.files), 1)
        files = [texts.export_file(file, runtime) for file in sources.files]
        for restore in [Restore(file, target, tally) for file in files]:
            restore.run(dry_run=dry_run)
    return tally.report(dry_run=dry_run)


def _checked(options: ImportOptions, check: checks.Checks) -> ImportOptions:
    if options.date_order is not None:
        checks.choice(options.date_order, "date_order", get_args(DateOrder))
    return replace(
        options,
        name=check.optional_id(options.name, "name"),
        account=check.optional_id(options.account, "account"),
        me=None if options.me is None else check.ids(options.me, "me"),
        session=check.optional_id(options.session, "session"),
        dry_run=checks.flag(options.dry_run, "dry_run"),
        prune=checks.flag(options.prune, "prune"),
        restore_forgotten=checks.flag(options.restore_forgotten, "restore_forgotten"),
        all_shared=checks.flag(options.all_shared, "all_shared"),
    )


@dataclass
class _Import:
    access: Access
    options: ImportOptions
    sources: Sources
    texts: TextReader
    accounts: Accounts = field(default_factory=Accounts)
    speakers: Speakers = field(default_factory=Speakers)
    learned: dict[tuple[object, object], Any] = field(default_factory=dict)
    tally: Tally = field(default_factory=Tally)
    empty: set[Source] = field(default_factory=set)

    def run(self) -> ImportReport:
        options, files = self.options, self.sources.files
        if options.prune and files and all(file.named for file in files):
            raise InvalidInput("Only a folder or a zip can be pruned. Name the folder.")
        self.texts.next_stage(sum(file.size for file in files), _FIRST_PASS_SHARE)
        known = self._first_pass()
        exports = [self._export(reading.source) for reading in known if reading.format == FORMAT]
        user = self.accounts.choose(options.account)
        self.speakers.choose(options.me or ())
        target = IntoScope(self.access, user or "", options.all_shared)
        restores = [Restore(file, target, self.tally) for file in exports]
        self.texts.next_stage(sum(reading.source.size for reading in known), 1)
        for restore in restores:
            restore.run(dry_run=options.dry_run)
        self._store([reading for reading in known if reading.format != FORMAT])
        self.texts.next_stage(0, 1)
        return self.tally.report(dry_run=options.dry_run)

    def _first_pass(self) -> list[FileReading]:
        """The files that hold something for us. Nothing is written."""
        known, links = [], False
        self.tally.skipped.update(self.sources.skipped)
        self.tally.skipped["archives that lie too deep in others"] = self.sources.too_deep
        for source in sorted(self.sources.files, key=slack.is_index, reverse=True):
            times = TimeParser(self.options.date_order)
            reading = FileReading(source=source, tally=Tally(), times=times, learned=self.learned)
            for item in read_items(reading, self.texts):
                self.accounts.count(item, source, is_local=reading.format == "open-webui")
                self.speakers.count(item)
            reading.repeats.clear()
            reading.times.require_known_order(source.name)
            if reading.format is None:
                self._skip_or_refuse(reading)
            elif reading.format == MANIFEST:
                links = True
            else:
                known.append(reading)
        if all(reading.format in ONLY_NAMES for reading in known):
            general = _TOO_DEEP if self.sources.too_deep else _KNOWN
            cause = _ONLY_LINKS if links else next(iter(self.tally.problems), general)
            raise InvalidInput(f"Nothing to import was found. {cause}")
        return known

    def _export(self, source: Source) -> ExportFile:
        file = self.texts.export_file(source, self.access.runtime)
        if user := file.header().user:
            self.accounts.count(Item(account=user), source)
        elif self.options.account is None:
            raise InvalidInput(
                f"{source.name} is the export of a whole tenant. "
                + advice("Restore it with --whole-tenant, or take", http="Take")
                + f" one user's records with {option('account', 'NAME')}."
            )
        else:
            for _, record in file.records(self.access.author.tenant):
                owners = [record.audience.name] if record.audience.visibility == "user" else []
                for name in owners or [author.user for author in labels.writers(record.labels)]:
                    self.accounts.count(Item(account=name), source)
        return file

    def _skip_or_refuse(self, reading: FileReading) -> None:
        source, problem = reading.source, next(iter(reading.tally.problems), None)
        if source.named and problem:
            raise InvalidInput(str(problem))
        if source.named and not reading.has_text:
            raise InvalidInput(f"{source.name} is empty.")
        if source.named:
            raise InvalidInput(f"{source.name} holds nothing that wellkept can import. {_KNOWN}")
        if problem and not source.in_chat_export:
            self.tally.problem(problem.file, problem.place, problem.reason)
        elif source.in_chat_export:
            self.tally.skipped["other files of a chat export, which are read only if named"] += 1
        else:
            self.tally.skipped["files that are empty or of no known format"] += 1
            self.empty.update(() if reading.has_text else [source])

    def _store(self, known: list[FileReading]) -> None:
        access, tally, options = self.access, self.tally, self.options
        conversations = ConversationSink(access, tally, options)
        hooked = HookedTurns(access, tally)
        knowledge = KnowledgeSink(access, tally, dry_run=options.dry_run)
        notes = NoteSink(access.kept_to_project(), tally, options)
        for first_pass in known:
            tally.formats[str(first_pass.format)] += 1
            source = first_pass.source
            reading = replace(
                first_pass, tally=tally, session=options.session, format=None, accounts={}
            )
            for item in read_items(reading, self.texts):
                with reading.record(item.place):
                    if reason := self.accounts.reason_to_skip(item, source):
                        reading.skip(reason)
                    elif isinstance(item, Transcript):
                        conversations.add(hooked.leave_out(item), reading)
                    elif isinstance(item, Conversation):
                        tally.speakers.update(names_in(item))
                        conversations.add(self.speakers.as_stored(item), reading)
                    elif isinstance(item, Note | Document):
                        notes.add(item, reading)
                    elif isinstance(item, Knowledge):
                        knowledge.add(item, reading)
            reading.repeats.clear()
        conversations.flush()
        knowledge.flush()
        if len(self.sources.files) == 1 and self.sources.files[0].document and tally.problems:
            raise InvalidInput(str(tally.problems[0]))
        if access.runtime.enabled("files"):
            present = [source for source in self.sources.files if source not in self.empty]
            prune(access.kept_to_project(), present, notes.file_ids, tally, options)

"""Restoring one file: check all of it, then write all of it in one transaction."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace

from wellkept._core import labels
from wellkept._core.advice import setting
from wellkept._core.checks import require
from wellkept._core.kinds import RestoreRules, restore_rules
from wellkept._core.records import Audience, Record
from wellkept._runtime.access import rolled_back_if
from wellkept._runtime.writer import Fields, Writer
from wellkept._stores.base import find_by_id
from wellkept._stores.files.passages import index_restored
from wellkept._stores.goals.payloads import GOAL
from wellkept._transfer import lines
from wellkept._transfer.report import Tally, quoted
from wellkept._transfer.restoring import goals, merging, sessions
from wellkept._transfer.restoring.ids import new_ids, renamed
from wellkept._transfer.restoring.inserting import Inserter
from wellkept._transfer.restoring.reading import ExportFile
from wellkept._transfer.restoring.redacting import RecordRedactor
from wellkept._transfer.restoring.target import IntoTenant
from wellkept.errors import LimitExceeded

_FIELDS = (*lines.AS_STORED, "labels", "importance", "valid_from", "valid_to", "expires_at")
_DERIVED = "records that derive from one that was forgotten or left out"
_ORPHAN = "The record that it belongs to is not here."


class Restore:
    def __init__(self, file: ExportFile, target: IntoTenant, tally: Tally) -> None:
        """Reads the whole file, and raises if any of it is malformed."""
        self._file = file
        self._target = target
        self._tally = tally
        self._audiences: dict[str, Audience] = {}
        self._sessions: dict[tuple[Audience, str], sessions.SessionInFile]
        self._sessions = defaultdict(sessions.SessionInFile)
        self._ids: dict[str, str] = {}  # those that change
        self._restored_ids: set[str] = set()  # the ids of the file's records, once changed
        self._left_out: set[str] = set()
        self._goals: dict[str, tuple[str, Record]] = {}  # that are written, with their places
        self._files: list[tuple[Audience, str]] = []  # that are written
        self._refused: Counter[str] = Counter()
        self._inserter: Inserter
        file.header()
        tally.formats[lines.FORMAT] += 1
        for place, record, _ in self._records(first=True):
            with self._file.at(place):
                require(record.id not in self._audiences, "Its id is in the file twice.")
                self._audiences[record.id] = record.audience
                if sessions.is_part(record):
                    self._session_of(record).add(record)
        for (_, session), in_file in self._sessions.items():
            with self._file.at(f"conversation {quoted(session)}"):
                in_file.require_whole()

    def run(self, *, dry_run: bool) -> None:
        if self._audiences:
            with self._target.runtime.backend.read() as tables:
                self._ids = new_ids(tables, self._audiences)
            self._restored_ids = {self._ids.get(old, old) for old in self._audiences}
            transaction = self._target.write(sorted(set(self._audiences.values())))
            with rolled_back_if(dry_run, transaction) as writer:
                self._write_all(writer)
        for reason, count in self._refused.items():
            place = f"{count:,} record{'' if count == 1 else 's'}"
            self._tally.problem(self._file.name, place, reason, count)

    def _records(self, *, first: bool) -> Iterator[tuple[str, Record, RestoreRules]]:
        redactor = RecordRedactor() if self._target.runtime.settings.redact_messages else None
        # Checked again on the second reading, since the file may have changed in between.
        for place, record in self._file.records(self._target.tenant):
            rules = restore_rules(record.kind)
            if not self._target.wants(record):
                self._tally.skipped["records of other accounts"] += first
            elif rules is None:
                objection = f"This release cannot restore the kind {quoted(record.kind)}."
                self._refused[objection] += first
            elif reason := self._target.objection(record):
                self._refused[reason] += first
            else:
                redacted = redactor.redacted(record) if redactor else record
                yield place, self._target.placed(redacted), rules

    def _write_all(self, writer: Writer) -> None:
        runtime = self._target.runtime
        self._inserter = Inserter(writer)
        for (audience, session), in_file in self._sessions.items():
            in_file.compare(writer.on(audience), session, self._ids)
            self._tally.sessions[session] = None
        for place, record, rules in self._records(first=False):
            with self._file.at(place):
                require(self._audiences.get(record.id) == record.audience, "The file has changed.")
                self._write(writer.on(record.audience), record, rules, place)
        self._inserter.flush()
        for (audience, session), in_file in self._sessions.items():
            in_file.recount(runtime, writer.on(audience), session)
        for audience, id in self._files:  # last, so that passages take no other record's serial
            for file in writer.on(audience).find("file", ids=[id]):
                index_restored(writer.on(audience), file)
        for place, goal in self._goals.values():
            with self._file.at(place):
                if len(GOAL.read(goal).states) > (most := runtime.settings.max_goal_steps):
                    raise LimitExceeded(
                        f"It has more than {most:,} steps{setting('max_goal_steps')}."
                    )
                goals.require_whole(writer.on(goal.audience), goal)

    def _write(self, writer: Writer, given: Record, rules: RestoreRules, place: str) -> None:
        record = rules.prepare(renamed(given, self._ids))
        if sessions.is_part(record):
            record = replace(record, key=given.key, parent=given.parent)  # its name is no id
            self._write_to_session(writer, record)
            return
        self._inserter.flush()
        stored = find_by_id(writer.tables, writer.audience, record.id)
        if (record.kind in goals.PARTS and record.parent not in self._goals) or (
            stored and not (rules.editable and _is_newer(record, stored))
        ):
            self._tally.unchanged[record.kind] += 1
        elif objection := self._objection(writer, record, rules):
            self._left_out.add(record.id)
            (self._tally.skipped if objection is _DERIVED else self._refused)[objection] += 1
        elif not stored and (same := merging.equivalent(writer, record, rules, self._was_here)):
            if record.kind != "entity" and record.id in labels.former_ids(same.labels):
                self._left_out.add(record.id)  # its links went when it was merged
            else:
                self._ids[given.id] = same.id
            self._tally.unchanged[record.kind] += 1
        else:
            if record.kind == "goal":  # its parts are replaced with it
                self._goals[record.id] = place, record
                for kind in goals.PARTS:
                    for part in writer.find(kind, parent=record.id):
                        writer.delete(part)
            settings = self._target.runtime.settings
            if record.kind == "entity" and stored:
                stored = merging.repeat_merges(writer, record, stored, settings)
            written = self._store(writer, record, stored)
            if written.kind == "file":
                self._files.append((written.audience, written.id))
            merging.close_overlaps(writer, written, self._was_here, settings)

    def _write_to_session(self, writer: Writer, record: Record) -> None:
        verdict = self._session_of(record).verdict(record)
        if verdict == "conflict":
            session = quoted(sessions.session_of(record))
            self._refused[f"The conversation {session} here has other messages, and stays."] += 1
            self._left_out.update([record.id] if record.kind == "session" else ())
            return
        stored = find_by_id(writer.tables, writer.audience, record.id)
        if record.kind == "session":
            stored = writer.first("session", key=record.key) or stored
        if verdict == "known":
            self._tally.unchanged[record.kind] += 1
            self._left_out.update(() if stored else [record.id])
        elif record.kind == "message" and not stored:
            self._tally.added["message"] += 1
            self._inserter.queue(record)
        else:
            if stored:
                is_same = stored.kind == record.kind == "session" and stored.key == record.key
                require(is_same, "Another record here has its id.")
            self._inserter.flush()
            self._store(writer, record, stored)

    def _store(self, writer: Writer, record: Record, stored: Record | None) -> Record:
        if stored is None:
            self._tally.added[record.kind] += 1
            return self._inserter.insert(record)
        self._tally.updated[record.kind] += 1
        fields: Fields = {name: getattr(record, name) for name in _FIELDS}  # type: ignore[assignment]
        then = writer.on(record.audience)
        then.now = record.updated_at
        return then.update(stored, **fields)

    def _objection(self, writer: Writer, record: Record, rules: RestoreRules) -> str | None:
        origins = labels.origins(record.labels)
        if record.kind != "entity" and not self._left_out.isdisjoint(origins):
            return _DERIVED
        if merging.is_key_taken(writer, record, rules):
            return f"Another record of the kind {record.kind} has its key here, and stays."
        for needed, kinds in rules.needed_records(record):
            other = find_by_id(writer.tables, writer.audience, needed)
            is_foreign = record.kind == "file_version" and other and other.author != record.author
            if other is None or other.kind not in kinds or is_foreign:
                return _ORPHAN
            is_tied = labels.derived_from(needed) in record.labels
            require(is_tied, "It is not labelled with the record that it belongs to.")
        if record.kind == "decision_outcome" or record.kind.startswith("goal_"):
            require(len(origins) == 1, "It is labelled with a record that it does not belong to.")
        return None

    def _was_here(self, record: Record) -> bool:
        return record.id not in self._restored_ids

    def _session_of(self, record: Record) -> sessions.SessionInFile:
        return self._sessions[record.audience, sessions.session_of(record)]


def _is_newer(record: Record, stored: Record) -> bool:
    is_same = (stored.kind, stored.author) == (record.kind, record.author)
    if not is_same or record.updated_at <= stored.updated_at:
        return False
    # Others have stated these words, and would be made to vouch for different ones.
    return record.text == stored.text or len(labels.writers(stored.labels)) <= 1

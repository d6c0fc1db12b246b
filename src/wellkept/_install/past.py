"""Importing a client's transcripts, by replaying them as the events that the hooks would get."""

import hashlib
import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import pairwise
from pathlib import Path

from wellkept import Memory, Scope
from wellkept._hooks import tools
from wellkept._hooks.events import Event, bounded, is_private, tool_event
from wellkept._hooks.options import HookOptions
from wellkept._hooks.redaction import redacted
from wellkept._hooks.repository import Repository, find_repository
from wellkept._messages import parts
from wellkept._resident.capture import as_messages, own_scope
from wellkept._runtime.access import access_of
from wellkept._transfer.captured import Prompt, StoredPrompts
from wellkept._transfer.items import Transcript
from wellkept._transfer.report import Tally
from wellkept._transfer.transcripts import read_transcripts
from wellkept.errors import InvalidInput

_STILL_RUNNING = re.compile(r"^Process running with session ID (\d+)$", re.MULTILINE)


@dataclass
class PastReport:
    turns: int = 0
    conversations: int = 0
    projects: set[str] = field(default_factory=set)
    skipped: Counter[str] = field(default_factory=Counter)
    problems: list[str] = field(default_factory=list)


def import_past(
    memory: Memory, options: HookOptions, files: Sequence[Path], progress: Callable[[float], None]
) -> PastReport:
    report = PastReport()
    known: dict[str, StoredPrompts] = {}
    folders = {str(Path.cwd()), str(find_repository(".").checkout)}
    for done, file in enumerate(files):
        progress(done)
        tally = Tally()
        try:
            for transcript in read_transcripts(file, tally):
                if (directory := _directory_of(transcript, folders)) is None:
                    report.skipped["conversations whose folder is unknown"] += 1
                elif (repository := find_repository(directory)).is_opted_out:
                    report.skipped["conversations in repositories that opted out"] += 1
                else:
                    scope = own_scope(memory, options.tenant, options.user, repository.project)
                    if repository.project not in known:
                        known[repository.project] = StoredPrompts(access_of(scope))
                    written = datetime.fromtimestamp(file.stat().st_mtime, UTC)
                    turns = _turns(transcript, options.client, repository, written)
                    _store(scope, transcript, turns, known[repository.project], report)
        except (InvalidInput, OSError, ValueError) as error:
            report.problems.append(f"{file}: {error}")
        report.problems += map(str, tally.problems)
    return report


def _store(
    scope: Scope,
    transcript: Transcript,
    turns: Iterator[list[Event] | None],
    known: StoredPrompts,
    report: PastReport,
) -> None:
    sessions = (transcript.session, *transcript.client_sessions)
    if known.has_forgotten_some_of(sessions):
        report.skipped["conversations of which something was forgotten"] += 1
        return
    every = list(turns)
    public = [turn for turn in every if turn]
    prompts = [Prompt(turn[0].text, turn[0].at) for turn in public]
    stored = known.places_among(prompts, sessions)
    new = [turn for place, turn in enumerate(public) if place not in stored]
    report.skipped += Counter(
        {"private turns": len(every) - len(public), "turns already stored": len(public) - len(new)}
    )
    messages = [message for turn in new for event in turn for message in as_messages(event)]
    if messages:
        scope.session(transcript.session).add(messages)
        known.add(transcript.session, (Prompt(turn[0].text, turn[0].at) for turn in new))
        report.turns += len(new)
        report.conversations += 1
        report.projects.add(str(scope.project))


def _turns(
    transcript: Transcript, client: str, repository: Repository, written: datetime
) -> Iterator[list[Event] | None]:
    """Each is a prompt, the tools that ran and the last reply. `None` stands for a private one."""
    turns: list[list[Event]] = []
    runs = _tool_runs(transcript)
    for place, message in enumerate(transcript.messages):
        at = (message.get("at") or written).timestamp()
        event = Event("prompt", client, transcript.session, repository.project, at, str(place))
        words = parts.own_words(message)
        if message["role"] == "user" and words:
            turns.append([event._replace(text=words)])
        elif turns and words:
            turns[-1].append(event._replace(kind="reply", text=words))
        elif turns and place in runs:
            call, outcome = runs[place]
            event = event._replace(kind="tool", tool=call.name)
            turns[-1].append(tool_event(event, call.as_dict(), outcome, repository.checkout))
    for turn in turns:
        # As in a live conversation, what the agent says between its steps is not kept.
        kept = [event for event in turn if event.kind != "reply" or event is turn[-1]]
        yield None if is_private(turn[0].text) else [redacted(bounded(e)) for e in kept]


def _tool_runs(transcript: Transcript) -> dict[int, tuple[parts.Call, tools.Outcome]]:
    """By the place of its result, which the readers put right after each call."""
    runs: dict[int, tuple[parts.Call, tools.Outcome]] = {}
    running: dict[str, int] = {}
    for place, (asked, result) in enumerate(pairwise(transcript.messages), start=1):
        for call in parts.calls(asked) if result["role"] == "tool" else ():
            output, failed = tools.read_outcome(result["content"])
            outcome = tools.Outcome(output, bool(failed or result["metadata"].get("failed")))
            if call.name in tools.CAPTURED_TOOLS:
                runs[place] = call, outcome
                if process := _STILL_RUNNING.search(output[:200]):
                    running[process[1]] = place
            # Codex reads the rest of a long command with further calls.
            elif first := running.get(str(call.as_dict().get("session_id"))):
                runs[first] = runs[first][0], outcome
    return runs


def _directory_of(transcript: Transcript, candidates: Iterable[str]) -> str | None:
    """Older versions of Gemini CLI record only a hash of it."""
    if transcript.directory:
        return transcript.directory if Path(transcript.directory).is_absolute() else None
    hashes = {hashlib.sha256(os.fsencode(folder)).hexdigest(): folder for folder in candidates}
    return hashes.get(transcript.directory_hash or "")

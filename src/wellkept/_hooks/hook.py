"""`wellkept hook`: hand one event to the resident process, and print what it recalls.

It exits with 0 whatever happens, since another code can block the user's prompt.
"""

import os
import signal
import sys
from contextlib import suppress
from functools import partial

from wellkept._hooks import connection, queue
from wellkept._hooks.conversation import Conversation, nothing_seen
from wellkept._hooks.events import Event, HookInput, is_private
from wellkept._hooks.options import HookOptions
from wellkept._hooks.repository import Repository, find_repository
from wellkept._hooks.state import describe, log

TIMEOUT = 10  # in seconds, as the client's settings give it

_GIVE_UP = 8
_WAIT_TO_RECALL = 6
_WAIT_TO_CAPTURE = 3
_MOST_INPUT_BYTES = 64 * 2**20


class _OutOfTime(BaseException):
    """Nothing on the way may take it for an error of its own."""


def run_hook(arguments: list[str]) -> None:
    options = given = None
    context = ""
    try:
        signal.signal(signal.SIGALRM, _give_up)
        signal.alarm(_GIVE_UP)
        options = HookOptions.parse(arguments)
        raw = sys.stdin.buffer.read(_MOST_INPUT_BYTES + 1)
        if len(raw) > _MOST_INPUT_BYTES:
            raise ValueError(f"The input is over {_MOST_INPUT_BYTES // 2**20} MB.")
        given = HookInput(raw, options.client)
        context = _handle(options, given)
    except (Exception, _OutOfTime) as error:  # noqa: BLE001 - logged, and never in the user's way
        _report(options, f"{given.name if given else 'A hook'} failed. {describe(error)}")
    signal.alarm(0)
    if given and (answer := given.answer(context)):
        with suppress(OSError), open(1, "w", encoding="ascii", closefd=False) as output:
            print(answer, file=output)


def _give_up(*_signal: object) -> None:
    raise _OutOfTime(f"It was not done within {_GIVE_UP} seconds.")


def _report(options: HookOptions | None, message: str) -> None:
    with suppress(OSError):
        if options:
            log(options.folder, f"{options.client}: {message}")
            return
    with suppress(OSError):
        print(f"wellkept: {message}", file=sys.stderr)


def _handle(options: HookOptions, given: HookInput) -> str:
    conversation = Conversation(options.folder, options.user, given.session)
    if given.kind == "prompt" and given.prompt:
        conversation.begin_turn(private=is_private(given.prompt))
    repository = _repository_of(given)
    is_captured = given.kind in ("prompt", "tool", "reply")
    if repository.is_opted_out or (is_captured and conversation.is_in_private_turn):
        return ""
    if (event := given.event(repository)) is None:
        return ""
    if not is_captured:
        return _recall(options, conversation, event, given.text("source"))
    keep_for_later = partial(queue.put, options.folder, options.tenant, options.user, event)
    try:
        if not connection.is_running(options.folder):
            keep_for_later()  # the client may end this hook while it waits for the start
        if event.kind == "prompt":
            return _recall(options, conversation, event)
        connection.ask(options, {"event": event._asdict(), "seen": None}, _WAIT_TO_CAPTURE)
    except BaseException:
        keep_for_later()
        raise
    return ""


def _recall(
    options: HookOptions, conversation: Conversation, event: Event, source: str = ""
) -> str:
    with conversation.seen() as seen:
        if event.kind == "compaction" or source in ("compact", "clear"):
            seen.update(nothing_seen(compacted_at=event.at))
        seen["needs_opening"] |= event.kind != "prompt"
        if event.kind == "compaction":  # it takes no context, so the next prompt brings it
            return ""
        answer = connection.ask(options, {"event": event._asdict(), "seen": seen}, _WAIT_TO_RECALL)
        seen["keys"] += answer["keys"]
        seen["needs_opening"] = False
        return str(answer["context"])


def _repository_of(given: HookInput) -> Repository:
    """Claude Code's directory follows each `cd`, and one into a submodule would split the turn."""
    here = find_repository(given.directory)
    if given.client == "claude-code" and (started_in := os.environ.get("CLAUDE_PROJECT_DIR")):
        outer = find_repository(started_in)
        if outer.project != here.project and here.checkout.is_relative_to(outer.checkout):
            return outer._replace(is_opted_out=outer.is_opted_out or here.is_opted_out)
    return here

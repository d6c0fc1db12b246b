"""The fields of a message's record that an earlier release did not set."""

from dataclasses import replace

from wellkept._core.records import Record
from wellkept._messages.parts import Json, with_thinking_removed
from wellkept._recall.analysis import MESSAGE, recalled_calls

# The state of a message that holds a model's thinking. A forget finds those by an index.
THINKING = "thinking"


def thinking_state(message: Json) -> str:
    return "" if with_thinking_removed(message) == message else THINKING


def upgraded(record: Record) -> Record:
    """They did not search a message that has tool calls and no words, and set no state."""
    if record.kind != MESSAGE:
        return record
    searchable = record.searchable or bool(recalled_calls(record.data))
    message = record.data["message"] | ({"content": record.text} if record.data["plain"] else {})
    return replace(record, searchable=searchable, state=thinking_state(message))

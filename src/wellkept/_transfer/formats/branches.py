"""What ChatGPT's and Claude's exports share: a tree of messages, of which one branch counts."""

import hashlib
from collections.abc import Mapping
from datetime import datetime
from typing import Any

from wellkept._core import checks
from wellkept._transfer.items import FileReading
from wellkept.errors import InvalidInput

OTHER_BRANCH = "messages that were edited or regenerated"
HIDDEN = "system prompts, custom instructions and hidden messages"
UNKNOWN = "content of a kind that is not known"
EMPTY = "messages with no text"
MEDIA = "images, audio and files that have no text"
THINKING = "the assistant's thinking"
TOOLS = "tool calls and their results"


def branch(
    parents: Mapping[str, str | None], times: Mapping[str, datetime | None], leaf: str | None
) -> list[str]:
    """The ids from the root down to `leaf`, or else to the newest. A cycle or gap ends the walk."""
    leaf = leaf if leaf in parents else _newest_leaf(parents, times)
    walked: dict[str, None] = {}
    while leaf is not None and leaf in parents and leaf not in walked:
        walked[leaf] = None
        leaf = parents[leaf]
    return list(reversed(walked))


def _newest_leaf(
    parents: Mapping[str, str | None], times: Mapping[str, datetime | None]
) -> str | None:
    """Of equals, the last in the file. A leaf without a time has that of its branch."""

    def age(node: str) -> float:
        dated = times.get(node) or times.get(parents[node] or "")
        return checks.aware(dated).timestamp() if dated else float("-inf")

    inner = set(parents.values())
    leaves = [node for node in parents if node not in inner] or list(parents)
    return max(reversed(leaves), key=age, default=None)


def time_or_none(reading: FileReading, value: object, place: str) -> datetime | None:
    try:
        return reading.times.read(value or None, place)
    except InvalidInput:
        reading.tally.repaired["unreadable times replaced by the one before"] += 1
        return None


def chat_message(role: str, text: str, at: datetime | None, external_id: str) -> dict[str, Any]:
    return {"role": role, "content": text, "at": at, "external_id": external_id}


def digest(*parts: object) -> str:
    return hashlib.blake2b(ascii(parts).encode(), digest_size=8).hexdigest()

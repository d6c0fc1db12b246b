"""A message's tool calls as text, to be searched and shown."""

import json
from collections.abc import Container

from wellkept._core import blocks
from wellkept._messages import parts
from wellkept._messages.parts import Call, Json

_VALUE_CHARS = 2000
_MESSAGE_CHARS = 8000


def calls_text(message: Json, skipped_tools: Container[str]) -> str:
    """Such as `Bash(command=pytest -x)`. An argument of several lines follows in a fence."""
    shown = (_shown(call) for call in parts.calls(message) if call.name not in skipped_tools)
    return _cut("\n".join(shown), _MESSAGE_CHARS)


def _shown(call: Call) -> str:
    values = {name: _as_text(value) for name, value in call.as_dict().items()}
    short = ", ".join(f"{name}={text}" for name, text in values.items() if "\n" not in text)
    long = [f"{name}:\n```\n{text}\n```" for name, text in values.items() if "\n" in text]
    return "\n".join([f"{call.name}({short})", *long])


def _as_text(value: object) -> str:
    if isinstance(value, list) and all(isinstance(word, str) for word in value):
        value = " ".join(value)  # as a command and its arguments are often given
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    # A copy of a recalled item must not be recalled in its turn.
    return _cut(blocks.strip(text).strip("\n"), _VALUE_CHARS)


def _cut(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"

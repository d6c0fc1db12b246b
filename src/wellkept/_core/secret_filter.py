"""Keeping stored secrets out of what a model is shown, under the setting `redact_recalled`.

Filter a text before cutting it: half of a secret is no longer recognised.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from wellkept._core.secrets import REDACTED, find_secrets, redact, redact_json, replace_spans

_Span = tuple[int, int]
_LOOKAHEAD = 600  # characters within which a secret that has begun is recognised


@dataclass(frozen=True, slots=True)
class SecretFilter:
    is_on: bool

    def text(self, text: str) -> str:
        return redact(text) if self.is_on else text

    def start(self, text: str, chars: int) -> str:
        """The first characters of a text, of which little more is read."""
        filtered, [(_, end)] = self.with_spans(text[: chars + _LOOKAHEAD], [(0, chars)])
        return filtered[: min(end, chars)]

    def json(self, value: Any, name: str = "") -> Any:
        """Under a name such as `password`, the whole value is a secret."""
        return redact_json(value, name) if self.is_on else value

    def fact(self, text: str, key: str | None) -> str:
        """A fact that is one word may be a secret that only its key tells of."""
        return self.json(text, key) if key and len(text.split(None, 1)) == 1 else self.text(text)

    def block(self, block: str) -> str:
        """A block that was stored. Line by line, since a private key may have lost its end."""
        return "\n".join(map(self.text, block.split("\n")))

    def lines(self, text: str) -> list[str]:
        """A file's lines, each under the number that it has in the file."""
        pieces, position = [], 0
        for start, end in find_secrets(text) if self.is_on else ():
            pieces += [text[position:start], REDACTED, "\n" * text.count("\n", start, end)]
            position = end
        return "".join([*pieces, text[position:]]).split("\n")

    def with_spans(self, text: str, spans: Sequence[_Span]) -> tuple[str, list[_Span]]:
        """The filtered text, and where these parts of the original lie in it."""
        secrets = find_secrets(text) if self.is_on else []
        moved = [
            (_moved(start, secrets, inside=0), _moved(end, secrets, inside=len(REDACTED)))
            for start, end in spans
        ]
        return replace_spans(text, secrets), moved


def _moved(position: int, secrets: Sequence[_Span], *, inside: int) -> int:
    """A position within a secret goes to the offset `inside` of its replacement."""
    shift = 0
    for start, end in secrets:
        if position <= start:
            break
        if position < end:
            return start + shift + inside
        shift += len(REDACTED) - (end - start)
    return position + shift

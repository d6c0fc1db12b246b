"""Taking secrets out of messages, so that they stay valid for their provider."""

from wellkept._core.secrets import redact_json
from wellkept._messages import parts
from wellkept._messages.parts import Json


class Redactor:
    """For one conversation's messages, in order."""

    def __init__(self) -> None:
        self._after_a_secret = False

    def redacted(self, message: Json) -> Json:
        """Thinking cannot be edited. It goes if it holds a secret or was written after one."""
        clean: Json = redact_json(message)
        loses_thinking = self._after_a_secret or _thinking(clean) != _thinking(message)
        self._after_a_secret |= clean != message
        return parts.without_thinking(clean) if loses_thinking else clean


def _thinking(message: Json) -> list[object]:
    kept_apart = map(message.get, parts.REASONING_KEYS)
    return [*kept_apart, *parts.blocks_of(message, *parts.THINKING_BLOCKS)]

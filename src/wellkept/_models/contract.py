"""What a chat model takes and gives."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, Literal, Protocol

from wellkept._core import checks
from wellkept._messages import parts

Format = Literal["openai", "anthropic"]
FORMATS: tuple[Format, ...] = ("openai", "anthropic")

# "paused" asks for the turn to be sent back as it is; "other" is any reason that we do not know.
Stop = Literal["done", "tool_calls", "paused", "truncated", "refused", "context_full", "other"]


@dataclass(frozen=True, slots=True, kw_only=True)
class Usage:
    input_tokens: int = 0  # all of them, those read from or written to the cache included
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0
    cost: float | None = None  # None unless the model was given its prices

    def __post_init__(self) -> None:
        # A server's odd count must neither lose its reply nor spoil the totals.
        for name in ("input_tokens", "output_tokens", "cache_read_tokens", "cache_write_tokens"):
            count = getattr(self, name)
            if not isinstance(count, int | float) or not 0 <= count < 2**53:
                object.__setattr__(self, name, 0)

    def __add__(self, other: "Usage") -> "Usage":
        costs = [cost for cost in (self.cost, other.cost) if cost is not None]
        return Usage(
            input_tokens=self.input_tokens + other.input_tokens,
            output_tokens=self.output_tokens + other.output_tokens,
            cache_read_tokens=self.cache_read_tokens + other.cache_read_tokens,
            cache_write_tokens=self.cache_write_tokens + other.cache_write_tokens,
            cost=sum(costs) if costs else None,
        )


@dataclass(frozen=True, slots=True, kw_only=True)
class Prices:
    """For a million tokens, in any currency. Cached tokens cost as input unless priced."""

    input: float
    output: float
    cache_read: float | None = None
    cache_write: float | None = None

    def __post_init__(self) -> None:
        for price in fields(self):
            if (value := getattr(self, price.name)) is not None or price.default is not None:
                checks.number(value, f"The price of {price.name}")


def cost_of(usage: Usage, prices: Prices) -> float:
    total = usage.input_tokens * prices.input + usage.output_tokens * prices.output
    if prices.cache_read is not None:
        total += usage.cache_read_tokens * (prices.cache_read - prices.input)
    if prices.cache_write is not None:
        total += usage.cache_write_tokens * (prices.cache_write - prices.input)
    return total / 1e6


@dataclass(frozen=True, slots=True, kw_only=True)
class ModelRequest:
    """`messages` and `tools` are in the model's `format`."""

    messages: Sequence[Mapping[str, Any]]
    system: str = ""
    tools: Sequence[Mapping[str, Any]] = ()
    schema: Mapping[str, Any] | None = None  # a JSON schema that the reply must follow
    max_tokens: int = 2048
    timeout: float = 60.0  # the longest wait for the server, in seconds
    cache: bool = False  # a later request will extend this one
    context_edits: Sequence[Mapping[str, Any]] = ()  # Anthropic's `context_management.edits`
    on_text: Callable[[str], object] | None = None  # stream, and pass each piece of text to this


@dataclass(frozen=True, slots=True, kw_only=True)
class ModelReply:
    message: Mapping[str, Any]  # the assistant's message, in either form, thinking included
    stop: Stop = "done"
    usage: Usage = field(default_factory=Usage)
    cleared_tokens: int = 0  # by context editing
    cleared_tool_uses: int = 0

    @property
    def text(self) -> str:
        # Citations split one sentence over several blocks, so nothing goes between them.
        blocks = parts.content_blocks(self.message.get("content") or self.message.get("refusal"))
        return "".join(block["text"] for block in blocks if block["type"] == "text")


class ChatModel(Protocol):
    """May be called from several threads at once."""

    @property
    def name(self) -> str: ...

    @property
    def format(self) -> Format:
        """The form in which it takes messages and tools."""

    def complete(self, request: ModelRequest) -> ModelReply:
        """Answer one request. Raises `ModelError` if there is no reply."""


def plain_response(response: Any) -> parts.Json:
    """An SDK's response as the JSON that the server sent, unknown blocks included."""
    if isinstance(response, Mapping):
        return dict(response)
    dumped: parts.Json = response.model_dump(
        mode="json", by_alias=True, exclude_unset=True, warnings=False
    )
    return dumped

"""What `context()` returns."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from wellkept._core import checks
from wellkept._messages.anthropic_form import to_anthropic
from wellkept._messages.exchanges import pair
from wellkept._messages.openai_form import to_openai
from wellkept._messages.recall_call import RECALL_TOOL, new_recall_id

Tier = Literal["core", "recalled"]


@dataclass(frozen=True, slots=True, kw_only=True)
class ContextItem:
    id: str
    kind: str
    reason: str  # why it is shown, or why it is not
    tier: Tier
    section: str
    text: str  # its line; for an omitted item, the start of its record's text
    tokens: int  # 0 for an omitted item
    score: float | None  # None unless search found it
    signals: Mapping[str, float]
    sources: tuple[str, ...] = ()  # the ids of the messages and facts that its line shows
    detail: str = ""  # why it is marked as outdated, or more on why it is omitted
    changed_by: tuple[str, ...] = ()  # the later records that are shown with it, as its changes
    tokens_needed: int = 0  # for an omitted item, about how many its line would take


@dataclass(frozen=True, slots=True, kw_only=True)
class ContextStats:
    budget: int
    items: int
    omitted: int
    by_tier: Mapping[str, int]
    by_kind: Mapping[str, int]
    tokens_by_section: Mapping[str, int]
    keywords: tuple[str, ...]
    intents: tuple[str, ...]
    stored_tokens: int  # the text of all that this scope can search
    tokens_saved: int  # against loading all of that


@dataclass(frozen=True, slots=True, kw_only=True)
class Context:
    core: str  # for the system prompt
    recalled: str  # for after the user's message
    text: str  # both
    tokens: int  # of `text`
    items: tuple[ContextItem, ...]
    omitted: tuple[ContextItem, ...]
    stats: ContextStats

    def __str__(self) -> str:
        return self.text

    def messages(
        self, *, format: Literal["openai", "anthropic"] = "openai", as_tool: bool = True
    ) -> list[dict[str, Any]]:
        """`recalled` as messages to add after the user's: none if it is empty.

        By default they are a call of `memory_search`, which the request must declare, and its
        result: models give a tool's result less authority than a user's words. Without `as_tool`
        they are one user message, which suits the models that refuse a call they did not make.
        """
        form = checks.choice(format, "format", ("openai", "anthropic"))
        if not self.recalled:
            return []
        if not as_tool:
            return [{"role": "user", "content": self.recalled}]
        call_id = new_recall_id()
        function = {"name": RECALL_TOOL, "arguments": {"query": "the user's last message"}}
        call = {"role": "assistant", "tool_calls": [{"id": call_id, "function": function}]}
        result = {"role": "tool", "tool_call_id": call_id, "content": self.recalled}
        exchange = pair([call, result])
        # Alone, Anthropic's form would open with a placeholder for the user's message.
        return to_openai(exchange) if form == "openai" else to_anthropic(exchange)[-2:]

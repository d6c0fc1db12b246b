"""Building a turn's requests, so that each one extends the last."""

import json
from dataclasses import dataclass

from wellkept._context.build import core_text
from wellkept._core.records import Record
from wellkept._messages import binding, parts
from wellkept._messages.parts import Json
from wellkept._models.contract import Format, ModelRequest
from wellkept._runtime.access import Access
from wellkept._stores.sessions.history import turn_history
from wellkept._stores.sessions.state import SessionState
from wellkept._stores.sessions.stored import MESSAGE, unpack
from wellkept.errors import InvalidInput

_KEPT_TOOL_USES = 3
# Recall leaves out what the history already holds, so the server must not clear it.
_NEVER_CLEARED = ("memory_search", "memory")


@dataclass(frozen=True, slots=True)
class PreparedRequest:
    request: ModelRequest
    prefix: str  # the digest that the reply's thinking is bound to
    rewritten_before: int  # moves when something in the session is forgotten
    opening: Record  # the user's message that began the turn


@dataclass
class RequestBuilder:
    """Its budgets never change, because the history's cut and the core depend on them."""

    access: Access
    session_id: str
    form: Format
    instructions: str
    tools: list[Json]
    clear_context: bool

    def __post_init__(self) -> None:
        runtime = self.access.runtime
        self._tool_tokens = runtime.count_tokens(json.dumps(self.tools, ensure_ascii=False))
        fixed = runtime.count_tokens(self.instructions) + self._tool_tokens
        self.shares = runtime.budget.allocate(system=fixed)
        self.context_budget = self.shares.memory + self.shares.patterns
        self._edits = [self._clearing_edit()] if self.clear_context else []

    def build(self) -> PreparedRequest:
        access, shares, count = self.access, self.shares, self.access.runtime.count_tokens
        least_reply = max(1, shares.response // 2)
        with access.snapshot():
            state = SessionState.read(access, self.session_id)
            core = core_text(access, state, self.context_budget) if state.core else ""
            system = "\n\n".join(filter(None, [self.instructions, core]))
            fixed = count(system) + self._tool_tokens
            free = access.runtime.budget.total - shares.buffer - fixed
            # With context clearing the server makes the room, which keeps the thinking valid.
            room = None if self._edits else max(0, free - least_reply)
            history = turn_history(
                access, self.session_id, state, self.form, budget=shares.history, room=room
            )
        messages, prefix = history.messages, ""
        if not messages or (
            messages[-1]["role"] == "assistant" and MESSAGE.read(history.turn[-1]).stop != "paused"
        ):
            raise InvalidInput("The session has no turn that awaits a reply. Give a message.")
        if self.form == "anthropic":
            written_under = {
                signature: MESSAGE.read(record).prefix
                for record in history.earlier + history.turn
                for signature in binding.signatures(unpack(record))
            }
            messages, prefix = binding.with_valid_thinking(
                [system, self.tools], [*map(_without_breakpoints, messages)], written_under
            )
        used = sum(parts.message_tokens(message, count) for message in messages)
        reply = shares.response if self._edits else min(shares.response, free - used)
        request = ModelRequest(
            system=system,
            messages=messages,
            tools=self.tools,
            max_tokens=max(least_reply, reply),
            cache=True,
            context_edits=self._edits,
        )
        share = (fixed + used) / access.runtime.budget.total
        access.runtime.meter.record("token_budget_utilization", share)
        return PreparedRequest(request, prefix, state.rewritten_before, history.turn[0])

    def _clearing_edit(self) -> Json:
        """Clear once the input outgrows its part of the budget, and enough to be worth a miss."""
        trigger = self.access.runtime.budget.total - self.shares.response - self.shares.buffer
        return {
            "type": "clear_tool_uses_20250919",
            "trigger": {"type": "input_tokens", "value": trigger},
            "keep": {"type": "tool_uses", "value": _KEPT_TOOL_USES},
            "clear_at_least": {"type": "input_tokens", "value": trigger // 10},
            "exclude_tools": list(_NEVER_CLEARED),
        }


def _without_breakpoints(message: Json) -> Json:
    """Those in stored messages would add up to more than the four that a request may have."""
    if not isinstance(message.get("content"), list):
        return message
    content = []
    for block in message["content"]:
        plain = {key: value for key, value in block.items() if key != "cache_control"}
        content.append(_without_breakpoints(plain) if block["type"] == "tool_result" else plain)
    return {**message, "content": content}

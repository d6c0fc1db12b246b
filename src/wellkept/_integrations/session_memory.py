"""Memory around one turn of a conversation whose history a framework holds.

Messages are in OpenAI's chat form here. Each adapter converts its framework's.
"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from wellkept._context.build import core_text
from wellkept._core import blocks, labels
from wellkept._messages import parts
from wellkept._messages.dialects import dialect_named
from wellkept._messages.parts import Json
from wellkept._models.anthropic import thinks_manually
from wellkept._runtime.access import access_of
from wellkept._scope import Scope
from wellkept._stores.sessions.state import SessionState

_HISTORY_SLACK = 64  # tokens that a window keeps for its own opening
_REWRITTEN_KINDS = ("message", "summary", "learning", "correction")


class SessionMemory:
    def __init__(self, scope: Scope, session_id: str, budget: int) -> None:
        self.scope = scope
        self.access = access_of(scope)
        self.session_id = session_id
        self.budget = budget

    def instructions(self, tools: Collection[str], own: str | None = None) -> str:
        """The system prompt: the caller's `own`, the guide to these tools, and the frozen core."""
        offered = [name for name in self.scope.tools().names if name in tools]
        return "\n\n".join(filter(None, [own, self.scope.tools(offered).guide, self.core()]))

    def core(self) -> str:
        """The session's core, less what has since expired. The first call freezes it."""
        state = self._state()
        if state.core is None:
            return self.scope.context("", budget=self.budget, session=self.session_id).core
        return core_text(self.access, state, self.budget) if state.core else ""

    def recall(self, chat: Sequence[Json], *, as_tool: bool) -> list[Json]:
        """What goes after the last message that the model sees, if that one starts a turn."""
        if not chat or not parts.starts_turn(chat[-1]):
            return []
        words, history = parts.own_words(chat[-1]), chat[:-1]
        state = self._state()
        if state.messages and not any(map(parts.starts_turn, history)):
            # The session has a past that the model is not shown, so none of it may be left out.
            context = self.scope.context(words, budget=self.budget)
            changed = blocks.without(context.core, blocks.items(state.core or ""))
            if state.core is not None and blocks.items(changed):
                context = replace(context, recalled=f"{changed}\n\n{context.recalled}".strip())
        else:
            count = self.access.runtime.count_tokens
            held = sum(parts.message_tokens(message, count) for message in history) + _HISTORY_SLACK
            # A history that began elsewhere is not in the session, but "yes please" leans on it.
            said = ({"role": m["role"], "content": parts.own_words(m)} for m in history)
            recent = None if state.messages else [turn for turn in said if turn["content"]]
            context = self.scope.context(
                words,
                budget=self.budget,
                session=self.session_id,
                history_budget=held,
                recent=recent,
            )
        return context.messages(as_tool=as_tool)

    def forgotten(self, history: Sequence[Json]) -> set[str]:
        """The items in these messages' blocks that have since been forgotten or reworded.

        A message may say under "at" when its block was made.
        """
        access, session = self.access, self.session_id
        first_shown = {
            id: shown.get("at") for shown in reversed(history) for id in blocks.cited_ids(shown)
        }
        if not first_shown:
            return set()
        alive = access.find(None, ids=list(first_shown))
        # Forgetting a fact rewrites its message and summary. That, like an edit, takes the record
        # out of our own blocks.
        rewritten = {
            record.id
            for record in alive
            if record.kind in _REWRITTEN_KINDS
            and record.updated_at > record.recorded_at
            and record.updated_at >= (first_shown[record.id] or record.recorded_at)
            and not access.first(
                "message", access.own, parent=session, label=labels.cites(record.id)
            )
        }
        return rewritten | (first_shown.keys() - {record.id for record in alive})

    def _state(self) -> SessionState:
        return SessionState.read(self.access, self.scope.session(self.session_id).id)


def takes_recall_call(model: str, reasoning: object, arguments: Iterable[Json]) -> bool:
    """Whether a model takes a call that it did not make, given its requests' further arguments."""
    # A framework may turn its own setting for `reasoning` into Claude's manual thinking.
    thinks = ("claude" in model and reasoning) or any(map(thinks_manually, arguments))
    return not thinks and dialect_named(model) is None

"""Memory around one turn of a conversation whose history a framework holds.

Messages are in OpenAI's chat form here. Each adapter converts its framework's.
"""

import json
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

from wellkept._context.build import core_text
from wellkept._core import blocks, labels
from wellkept._messages import parts
from wellkept._messages.parts import Json
from wellkept._runtime.access import access_of
from wellkept._scope import Scope
from wellkept._stores.sessions.state import SessionState

_HISTORY_SLACK = 64  # tokens that a window keeps for its own opening
_REWRITTEN_KINDS = ("message", "summary", "learning", "correction")


def instructions(
    scope: Scope, session: str, budget: int, tools: Collection[str], own: str | None = None
) -> str:
    """The system prompt: the caller's `own`, the guide to these tools, and the frozen core."""
    offered = [name for name in scope.tools().names if name in tools]
    core = frozen_core(scope, session, budget)
    return "\n\n".join(filter(None, [own, scope.tools(offered).guide, core]))


def frozen_core(scope: Scope, session: str, budget: int) -> str:
    """The session's core, less what has since expired. The first call freezes it."""
    state = _state(scope, session)
    if state.core is None:
        return scope.context("", budget=budget, session=session).core
    return core_text(access_of(scope), state, budget) if state.core else ""


def recall(
    scope: Scope, session: str, chat: Sequence[Json], budget: int, *, as_tool: bool
) -> list[Json]:
    """What goes after the last message that the model sees, if that one starts a turn."""
    if not chat or not parts.starts_turn(chat[-1]):
        return []
    words, history = parts.own_words(chat[-1]), chat[:-1]
    state = _state(scope, session)
    if state.messages and not any(map(parts.starts_turn, history)):
        # The session has a past that the model is not shown, so none of it may be left out.
        context = scope.context(words, budget=budget)
        changed = blocks.without(context.core, blocks.items(state.core or ""))
        if state.core is not None and blocks.items(changed):
            context = replace(context, recalled=f"{changed}\n\n{context.recalled}".strip())
    else:
        count = access_of(scope).runtime.count_tokens
        held = sum(parts.message_tokens(message, count) for message in history) + _HISTORY_SLACK
        # A history that began elsewhere is not in the session, but "yes please" still leans on it.
        said = (
            {"role": m["role"], "content": parts.own_words(m)}
            for m in history
            if parts.own_words(m)
        )
        recent = None if state.messages else list(said)
        context = scope.context(
            words, budget=budget, session=session, history_budget=held, recent=recent
        )
    return context.messages(as_tool=as_tool)


def forgotten(scope: Scope, session: str, history: Sequence[Json]) -> set[str]:
    """The items in these messages' blocks that were forgotten or reworded since they were shown.

    A message may say under "at" when its block was made.
    """
    access = access_of(scope)
    first_shown = {
        id: message.get("at") for message in reversed(history) for id in blocks.cited_ids(message)
    }
    if not first_shown:
        return set()
    alive = access.find(None, ids=list(first_shown))
    # Forgetting a fact rewrites its message and summary. That, like an edit, takes the record out
    # of our own blocks.
    rewritten = {
        record.id
        for record in alive
        if record.kind in _REWRITTEN_KINDS
        and record.updated_at > record.recorded_at
        and record.updated_at >= (first_shown[record.id] or record.recorded_at)
        and not access.first("message", access.own, parent=session, label=labels.cites(record.id))
    }
    return rewritten | (first_shown.keys() - {record.id for record in alive})


def calling(text: str, calls: Sequence[tuple[str, str, Any]]) -> Json:
    """An assistant's message. A call is its id, its tool's name and its arguments."""
    message: Json = {"role": "assistant", "content": text or None}
    if calls:
        message["tool_calls"] = [
            {"id": id, "type": "function", "function": {"name": name, "arguments": _json(given)}}
            for id, name, given in calls
        ]
    return message


def answering(call_id: str, text: str) -> Json:
    return {"role": "tool", "tool_call_id": call_id, "content": text}


def _json(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)


def _state(scope: Scope, session: str) -> SessionState:
    return SessionState.read(access_of(scope), scope.session(session).id)

"""The invented conversations, stored through the public API."""

from importlib.resources import files
from typing import Any

from wellkept import Scope
from wellkept._demo.stories import MINUTE, Story
from wellkept._messages.making import assistant_message, tool_message

_PLAIN_CHAT = (
    (90, "I live in Manchester. Is it worth getting a bike?"),
    (60, "Peanuts put me in hospital. What can I use in a satay sauce?"),
    (45, "From now on, keep your answers short."),
    (10, "We moved to Berlin. How do I register my address?"),
)


def plain_chat(scope: Scope) -> Story:
    """Messages alone, with no fact taken from them."""
    for days_ago, text in _PLAIN_CHAT:
        yield days_ago
        scope.session(f"chat-{days_ago}").add({"role": "user", "content": text})


def conversations(scope: Scope) -> Story:
    yield 153
    scope.profile.update(name="Marta", timezone="Europe/London")
    script = (files("wellkept._demo") / "conversations.txt").read_text(encoding="utf-8")
    for conversation in script.split("\n== ")[1:]:
        heading, *lines = conversation.strip().splitlines()
        days_ago, session_id = heading.split(" | ")
        yield from _conversation(scope, session_id, int(days_ago), lines)


def _conversation(scope: Scope, session_id: str, days_ago: int, lines: list[str]) -> Story:
    chat, source = scope.session(session_id), None
    for minute, line in enumerate(lines):
        yield days_ago - minute * MINUTE
        mark, text = line[0], line[2:]
        if mark == "+":
            category, key, topic, fact = (part.strip() for part in text.split("|"))
            scope.remember(
                fact, category=category, key=key or None, topic=topic or None, source=source
            )
        elif mark == "!":
            chat.add(_tool_exchange(f"call_{minute}", *text.split(" | ")))
        else:
            role = "user" if mark == ">" else "assistant"
            source = chat.add({"role": role, "content": text})[0].id


def _tool_exchange(call_id: str, tool: str, arguments: str, result: str) -> list[dict[str, Any]]:
    return [assistant_message(calls=[(call_id, tool, arguments)]), tool_message(call_id, result)]

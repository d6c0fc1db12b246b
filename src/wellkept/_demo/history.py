"""Loading the invented conversations through the public API."""

from datetime import UTC, datetime, timedelta
from importlib.resources import files

from wellkept import Scope


def load_history(scope: Scope) -> None:
    now = datetime.now(UTC)
    scope.profile.update(name="Marta", timezone="Europe/London")
    script = (files("wellkept._demo") / "conversations.txt").read_text(encoding="utf-8")
    for conversation in script.split("\n== ")[1:]:
        heading, *lines = conversation.strip().splitlines()
        days_ago, session_id = heading.split(" | ")
        _load(scope, session_id, now - timedelta(days=int(days_ago)), lines)


def _load(scope: Scope, session_id: str, start: datetime, lines: list[str]) -> None:
    chat, source = scope.session(session_id), None
    for minute, line in enumerate(lines):
        mark, text = line[0], line[2:]
        if mark == "+":
            category, key, topic, fact = (part.strip() for part in text.split("|"))
            scope.remember(
                fact, category=category, key=key or None, topic=topic or None, source=source
            )
        else:
            role = "user" if mark == ">" else "assistant"
            at = start + timedelta(minutes=minute)
            source = chat.add({"role": role, "content": text, "at": at})[0].id

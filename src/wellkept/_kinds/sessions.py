"""Conversations: their messages, and how far extraction has read them."""

from collections.abc import Mapping
from typing import Any

from wellkept._context.sections import conversation
from wellkept._kinds.declaration import Display, MemoryKind
from wellkept._kinds.routes import RouteGroup
from wellkept._learning.extraction.progress import PROGRESS
from wellkept._learning.extraction.store import Extraction
from wellkept._stores.sessions.session import Session
from wellkept._stores.sessions.state import SESSION
from wellkept._stores.sessions.store import Sessions
from wellkept._stores.sessions.stored import FORGOTTEN, MESSAGE

_sessions = RouteGroup("Sessions", Sessions)
_session = RouteGroup("Sessions", lambda access, session: Session(access, session))
_extraction = RouteGroup("Sessions", Extraction)
_Messages = list[Mapping[str, Any]] | Mapping[str, Any]

SESSIONS = MemoryKind(
    name="sessions",
    store=Sessions,
    records=[MESSAGE, SESSION, FORGOTTEN, PROGRESS],
    sections=[conversation.MESSAGES],
    routes=[
        _sessions("GET /sessions", Sessions.list),
        _sessions("POST /sessions/browse", Sessions.browse, reads=True),
        _sessions("GET /messages/{id}", Sessions.message),
        _sessions("PATCH /messages/{id}", Sessions.update_message),
        _session("POST /sessions/{session}/messages", Session.add, messages=_Messages),
        _session("GET /sessions/{session}/messages", Session.messages),
        _session("GET /sessions/{session}/messages/last", Session.last_messages),
        _session("GET /sessions/{session}/history", Session.history),
        _session("DELETE /sessions/{session}", Session.delete),
        _extraction("GET /extraction", Extraction.status),
        _extraction("POST /extraction", Extraction.request),
        _extraction("POST /extraction/preview", Extraction.preview, reads=True, messages=_Messages),
    ],
    display={
        MESSAGE: Display(
            "message-square",
            "blue",
            view="conversations?session={part_of}&message={id}",
            also_forgotten="Facts that came only from it go too.",
        ),
        SESSION: Display("messages-square", "blue", name="Conversation"),
    },
)

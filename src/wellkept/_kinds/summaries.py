"""Summaries of a conversation's older messages."""

from wellkept._context.sections import conversation
from wellkept._kinds.declaration import Display, MemoryKind
from wellkept._kinds.routes import RouteGroup
from wellkept._stores.sessions.session import Session
from wellkept._stores.sessions.summaries import SUMMARY, Summaries

_route = RouteGroup("Sessions", lambda access, session: Session(access, session).summaries)

SUMMARIES = MemoryKind(
    name="summaries",
    records=[SUMMARY],
    sections=[conversation.SUMMARIES],
    routes=[_route("GET /sessions/{session}/summaries", Summaries.list)],
    display={
        SUMMARY: Display(
            "scroll-text", "blue", plural="Summaries", view="conversations?session={part_of}"
        )
    },
)

"""Working memory: a session's short-lived notes, which are not records."""

from wellkept._context.sections import working
from wellkept._kinds.declaration import MemoryKind
from wellkept._kinds.routes import RouteGroup
from wellkept._stores.sessions.session import Session
from wellkept._stores.working import WorkingMemory

_route = RouteGroup("Working memory", lambda access, session: Session(access, session).working)

WORKING = MemoryKind(
    name="working",
    sections=[working.WORKING_NOTES],
    routes=[
        _route("POST /sessions/{session}/notes", WorkingMemory.store, keeps_answer=False),
        _route("GET /sessions/{session}/notes", WorkingMemory.recall),
        _route("GET /sessions/{session}/notes/latest", WorkingMemory.latest),
        _route("GET /sessions/{session}/notes/digest", WorkingMemory.digest),
        _route("POST /sessions/{session}/notes/search", WorkingMemory.search, reads=True),
        _route("DELETE /sessions/{session}/notes", WorkingMemory.clear),
    ],
)

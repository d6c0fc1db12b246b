"""Search, context, sessions and short-lived state."""

from collections.abc import Mapping
from typing import Any

from wellkept import Scope, Session
from wellkept._learning.extraction import Extraction
from wellkept._server.endpoint import Group
from wellkept._stores.browsing import Records
from wellkept._stores.sessions.session import Sessions
from wellkept._stores.sessions.summaries import Summaries
from wellkept._stores.values import Values
from wellkept._stores.working import WorkingMemory

scope = Group("Memory", lambda caller: caller.scope)
records = Group("Memory", lambda caller: caller.scope.records)
sessions = Group("Sessions", lambda caller: caller.scope.sessions)
session = Group("Sessions", lambda caller, session: caller.scope.session(session))
summaries = Group("Sessions", lambda caller, session: caller.scope.session(session).summaries)
notes = Group("Working memory", lambda caller, session: caller.scope.session(session).working)
extraction = Group("Sessions", lambda caller: caller.scope.extraction)
values = Group("Values", lambda caller: caller.scope.values)

_Messages = list[Mapping[str, Any]] | Mapping[str, Any]

ENDPOINTS = (
    scope("POST /search", Scope.search, reads=True, session=str | None),
    scope("POST /context", Scope.context, reads=True, session=str | None),
    records("GET /records", Records.list),
    records("GET /records/{id}", Records.get),
    scope("POST /records/used", Scope.mark_used),
    scope("GET /records/{id}/related", Scope.related),
    scope("DELETE /records/{id}", Scope.forget),
    scope("POST /erase", Scope.erase),
    sessions("GET /sessions", Sessions.list),
    sessions("GET /messages/{id}", Sessions.message),
    session("POST /sessions/{session}/messages", Session.add, messages=_Messages),
    session("GET /sessions/{session}/messages", Session.messages),
    session("GET /sessions/{session}/history", Session.history),
    session("DELETE /sessions/{session}", Session.delete),
    summaries("GET /sessions/{session}/summaries", Summaries.list),
    extraction("GET /extraction", Extraction.status),
    extraction("POST /extraction", Extraction.request),
    notes("POST /sessions/{session}/notes", WorkingMemory.store, keeps_answer=False),
    notes("GET /sessions/{session}/notes", WorkingMemory.recall),
    notes("GET /sessions/{session}/notes/latest", WorkingMemory.latest),
    notes("GET /sessions/{session}/notes/digest", WorkingMemory.digest),
    notes("POST /sessions/{session}/notes/search", WorkingMemory.search, reads=True),
    notes("DELETE /sessions/{session}/notes", WorkingMemory.clear),
    values("GET /values", Values.list),
    values("PUT /values/{key}", Values.set, keeps_answer=False),
    values("GET /values/{key}", Values.entry),
    values("DELETE /values/{key}", Values.delete),
    values("POST /value-cache/invalidate", Values.invalidate),
    values("POST /value-cache/bump", Values.bump_version),
)

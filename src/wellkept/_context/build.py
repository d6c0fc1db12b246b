"""Building a context: freeze the session's core if it is new, then gather, select and render."""

from collections.abc import Sequence

from wellkept._context.core import CoreCandidates, frozen_lines, read_core
from wellkept._context.filters import NO_FILTER
from wellkept._context.gather import ContextQuery, gather
from wellkept._context.lines import LineFormatter
from wellkept._context.reader import ContextReader
from wellkept._context.render import render
from wellkept._context.result import Context
from wellkept._context.section import Section
from wellkept._context.select import select, select_core
from wellkept._core import blocks
from wellkept._core.tracing import span
from wellkept._runtime.access import Access
from wellkept._statements.standing import standing_of
from wellkept._stores.sessions.state import SessionState
from wellkept._stores.statements import UserStatements


def build_context(access: Access, sections: Sequence[Section], query: ContextQuery) -> Context:
    with span("wellkept.context") as traced:
        traced["wellkept.budget"] = query.budget
        gathered = gather(access, query, _session_state(access, query), sections)
        core, recalled = select(gathered)
        context = render(gathered, core, recalled)
        traced["wellkept.tokens"] = context.tokens
        traced["wellkept.items"] = len(context.items)
        traced["wellkept.omitted"] = len(context.omitted)
    return context


def core_text(access: Access, state: SessionState, budget: int) -> str:
    """A session's frozen core alone, less what has since expired."""
    return _text(access, CoreCandidates(frozen_lines(access, state), is_frozen=True), budget)


def _session_state(access: Access, query: ContextQuery) -> SessionState:
    if not query.session_id:
        return SessionState()
    state = SessionState.read(access, query.session_id)
    may_freeze = "user" in access.grants.write and access.own in access.readable
    # A filter is for one call, and must not narrow the rest of the session.
    if state.core is None and may_freeze and query.filter == NO_FILTER:
        return _freeze_core(access, query.session_id, query.budget)
    return state


def _freeze_core(access: Access, session_id: str, budget: int) -> SessionState:
    """Keep the core as it is now, unless another caller just did. It is a context's only write."""
    statements = UserStatements(access)
    with statements.views() as views:
        standing = standing_of(views) if access.settings.core_statements else []
    with access.write("user") as writer:
        session = writer.first("session", key=session_id)
        state = SessionState.of(session)
        if state.core is None:
            core = read_core(ContextReader.of(access, statements), standing, state, {})
            state.core = _text(access, core, budget)
            state.core_ids = list(blocks.items(state.core))
            state.save(writer, session_id, session)
    return state


def _text(access: Access, core: CoreCandidates, budget: int) -> str:
    formatter = LineFormatter(access.author.tenant, access.zone(), access.secrets)
    return select_core(core, budget, access.runtime.count_tokens, formatter).text()

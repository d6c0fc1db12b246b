"""Building a context: freeze the session's core if it is new, then gather, select and render."""

from collections.abc import Sequence

from wellkept._context.core import read_core
from wellkept._context.filters import NO_FILTER
from wellkept._context.gather import ContextQuery, CurrentSession, gather
from wellkept._context.lines import LineFormatter
from wellkept._context.render import render
from wellkept._context.result import Context
from wellkept._context.section import Section
from wellkept._context.select import select, select_core
from wellkept._core import blocks
from wellkept._core.tracing import span
from wellkept._runtime.access import Access
from wellkept._statements.standing import Standing, standing_of
from wellkept._stores.learned import LearnedFrom
from wellkept._stores.sessions.state import SessionState
from wellkept._stores.statements import UserStatements


def build_context(
    access: Access,
    sections: Sequence[Section],
    query: ContextQuery,
    session_id: str | None,
    history_budget: int,
) -> Context:
    with span("wellkept.context") as traced:
        traced["wellkept.budget"] = query.budget
        context = _build(access, sections, query, session_id, history_budget)
        traced["wellkept.tokens"] = context.tokens
        traced["wellkept.items"] = len(context.items)
        traced["wellkept.omitted"] = len(context.omitted)
    return context


def _build(
    access: Access,
    sections: Sequence[Section],
    query: ContextQuery,
    session_id: str | None,
    history_budget: int,
) -> Context:
    session = None
    if session_id:
        state = SessionState.read(access, session_id)
        may_freeze = "user" in access.grants.write and access.own in access.readable
        # A filter is for one call, and must not narrow the rest of the session.
        if state.core is None and may_freeze and query.filter == NO_FILTER:
            state = freeze_core(access, session_id, query.budget)
        session = CurrentSession(session_id, state, history_budget)
    count = access.runtime.count_tokens
    gathered = gather(access, query, session, sections)
    return render(gathered, select(gathered, query.budget, count), query.budget, count)


def freeze_core(access: Access, session_id: str, budget: int) -> SessionState:
    """Keep the core as it is now, unless another caller just did. It is a context's only write."""
    statements = UserStatements(access)
    with statements.views() as views:
        standing = standing_of(views) if access.settings.core_statements else []
    with access.write("user") as writer:
        session = writer.first("session", key=session_id)
        state = SessionState.of(session)
        if state.core is None:
            state.core = core_text(access, state, budget, standing, statements)
            state.core_ids = list(blocks.items(state.core))
            state.save(writer, session_id, session)
    return state


def core_text(
    access: Access,
    state: SessionState,
    budget: int,
    standing: Sequence[Standing] = (),
    statements: UserStatements | None = None,
) -> str:
    """A session's core alone: as it was frozen, or else as it is now."""
    now = access.runtime.now()
    learned = LearnedFrom(access, now)
    core = read_core(access, now, state, {}, standing, NO_FILTER, statements, learned)
    formatter = LineFormatter(access.author.tenant, access.zone(), access.secrets)
    return select_core(core, budget, access.runtime.count_tokens, formatter).text()

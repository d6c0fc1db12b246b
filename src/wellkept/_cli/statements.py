"""Commands on the standing statements that fill the core."""

from typing import Annotated

from wellkept._cli.commands import Commands
from wellkept._cli.invocation import Invocation, read_statements
from wellkept._statements.index import SHORT_BACKLOG

commands = Commands()
statements = commands.group("statements", "The user's own words that fill the core.")


@statements.add("list")
def list_statements(
    call: Invocation,
    dismissed: Annotated[bool, "List the dismissed."] = False,
) -> None:
    """List what the core is filled from, the most important first."""
    read_statements(call.memory, if_more_than=SHORT_BACKLOG)  # as after an upgrade
    found = call.scope.statements.list(dismissed=dismissed)
    rows = [(said.id, said.at, said.group, said.session, said.text) for said in found]
    what = "dismissed statements" if dismissed else "statements"
    call.report_table(found, ("Id", "Date", "Group", "Session", "Text"), rows, what)


@statements.add()
def dismiss(call: Invocation, id: str) -> None:
    """Keep a statement out of the core. Its message stays, and can still be recalled."""
    statement = call.scope.statements.dismiss(id)
    call.report(statement, f"Dismissed: {statement.text}")


@statements.add()
def restore(call: Invocation, id: str) -> None:
    """Let a dismissed statement into the core again."""
    statement = call.scope.statements.restore(id)
    call.report(statement, f"Restored: {statement.text}")

"""Trying extraction on some messages."""

import json
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from wellkept._cli.commands import Commands
from wellkept._cli.invocation import Invocation, Model
from wellkept._cli.output import notify
from wellkept.errors import InvalidInput

commands = Commands()
extraction = commands.group("extraction", "Learning from conversation.")


@extraction.add()
def preview(
    call: Invocation,
    texts: Annotated[list[str] | None, typer.Argument(help="Messages of the user.")] = None,
    file: Annotated[str | None, "A JSON list of messages of any role, or - to read stdin."] = None,
    model: Model = None,
) -> None:
    """Show what a model proposes for messages, and what would be kept. It stores nothing."""
    if bool(texts) == (file is not None):
        raise InvalidInput("Give either the messages' texts or --file.")
    given = [{"role": "user", "content": text} for text in texts or ()]
    messages = given if file is None else _read(file)
    if call.lacks_file():
        notify("There is no database yet, so the model is shown no known facts.")
        call.db = ":memory:"  # a dry run creates no database
    call.open(model=model)
    found = call.scope.extraction.preview(messages)
    rows = [
        (item.outcome, item.kind, item.text, item.quote, "; ".join(item.closes), item.why)
        for item in found
    ]
    columns = ("Outcome", "Kind", "Text", "Quote", "Closes", "Why")
    call.report_table(found, columns, rows, "proposals")


def _read(file: str) -> Any:
    try:
        return json.loads(sys.stdin.buffer.read() if file == "-" else Path(file).read_bytes())
    except OSError as error:
        raise InvalidInput(f"Cannot read {file}: {error.strerror}.") from None
    except (ValueError, RecursionError):
        raise InvalidInput("--file must hold JSON: a message, or a list of messages.") from None

"""Commands on durable values."""

import json
from typing import Annotated, cast

from wellkept._cli.commands import Commands
from wellkept._cli.invocation import Invocation, Limit
from wellkept._cli.output import local_time, say
from wellkept._core.records import Visibility
from wellkept._stores.values.value import Lifetime, Value
from wellkept.errors import NotFound

commands = Commands()
values = commands.group("values", "Values stored under keys.")

_SHOWN_CHARS = 80

OneVisibility = Annotated[str | None, "user, project, agent, tenant or global."]


@values.add("list")
def list_values(
    call: Invocation,
    lifetime: Annotated[str | None, "project, longterm or session."] = None,
    tag: Annotated[str | None, "Only values with this tag."] = None,
    visibility: OneVisibility = None,
    limit: Limit = None,
) -> None:
    """List the durable values, the last written first."""
    found = call.scope.values.list(
        lifetime=cast(Lifetime | None, lifetime),
        tag=tag,
        visibility=cast(Visibility | None, visibility),
        limit=limit,
    )
    columns = ("Key", "Date", "Lifetime", "Visibility", "Tags", "Value")
    rows = [
        (
            value.key,
            value.updated_at,
            value.lifetime,
            value.visibility,
            ", ".join(value.tags),
            _start(value),
        )
        for value in found
    ]
    call.report_table(found, columns, rows, "values")


@values.add("show")
def show_value(call: Invocation, key: str, visibility: OneVisibility = None) -> None:
    """Show one value in full."""
    found = call.scope.values.entry(key, visibility=cast(Visibility | None, visibility))
    if found is None:
        raise NotFound("No value has that key. Check --user and --project, or list the values.")
    call.report(found, lambda: _show(found))


def _start(value: Value) -> str:
    text = json.dumps(value.value, ensure_ascii=False)
    return text if len(text) <= _SHOWN_CHARS else f"{text[: _SHOWN_CHARS - 1]}…"


def _show(value: Value) -> None:
    say(value.key, "bold")
    say(f"Lifetime: {value.lifetime}")
    say(f"Visibility: {value.visibility}")
    say(f"Tags: {', '.join(value.tags) or 'none'}")
    for name, time in (("Written", value.updated_at), ("Expires", value.expires_at)):
        if time:
            say(f"{name}: {local_time(time).isoformat(timespec='seconds')}")
    say(json.dumps(value.value, ensure_ascii=False, indent=2))

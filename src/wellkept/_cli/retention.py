"""Commands on how long records are kept."""

import re
from datetime import timedelta
from typing import Annotated

import typer

from wellkept._cli.commands import Commands
from wellkept._cli.invocation import DryRun, Invocation
from wellkept.errors import InvalidInput

commands = Commands()
retention = commands.group("retention", "How long each kind of record is kept.")

_Tenant = Annotated[str | None, "This tenant; all of them if none."]
_RULE = re.compile(r"(?P<kind>\w+)=(?:(?P<days>\d{1,6})d|forever)", re.ASCII)


@retention.add("set", creates=True, shared=("db", "json"))
def set_rules(
    call: Invocation,
    rules: Annotated[
        list[str] | None, typer.Argument(help="Such as message=90d fact=forever.")
    ] = None,
    tenant: _Tenant = None,
    clear: Annotated[bool, "Remove all the rules."] = False,
) -> None:
    """Replace the rules. Nothing is deleted until `worker` or `retention apply` runs."""
    matches = [_RULE.fullmatch(rule.lower()) for rule in rules or ()]
    if not all(matches) or bool(matches) == clear:
        raise InvalidInput("Give rules such as message=90d or fact=forever, or else --clear.")
    spans = {
        match["kind"]: timedelta(days=int(match["days"])) if match["days"] else None
        for match in filter(None, matches)
    }
    call.memory.retention.set(spans, tenant=tenant)
    _show(call, tenant)


@retention.add("show", shared=("db", "json"))
def show_rules(call: Invocation, tenant: _Tenant = None) -> None:
    """Show the rules that hold."""
    _show(call, tenant)


@retention.add("apply", shared=("db", "json"))
def apply_rules(call: Invocation, tenant: _Tenant = None, dry_run: DryRun = False) -> None:
    """Delete what is past its time."""
    counts = call.memory.retention.apply(tenant=tenant, dry_run=dry_run)
    rows = [(name or "(global)", *row) for name, kinds in counts.items() for row in kinds.items()]
    columns = ("Tenant", "Kind", "Would delete" if dry_run else "Deleted")
    call.report_table(counts, columns, rows, "records are past their time")


def _show(call: Invocation, tenant: str | None) -> None:
    """The rules of this tenant, or else the general ones and those of each tenant that differs."""
    retention = call.memory.retention
    names = [None, *retention.tenants()] if tenant is None else [tenant]
    rules, rows = [], []
    for name in names:
        for kind, span in retention.get(tenant=name).items():
            days = span and span / timedelta(days=1)
            rules.append({"tenant": name, "kind": kind, "days": days})
            rows.append((name or "(any)", kind, f"{days:g}" if days else "forever"))
    call.report_table(rules, ("Tenant", "Kind", "Days"), rows, "rules, so everything is kept")

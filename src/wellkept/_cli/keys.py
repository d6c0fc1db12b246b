"""Commands on the server's API keys: create, list and revoke."""

from typing import Annotated

import typer

from wellkept import Grants
from wellkept._cli.commands import Commands
from wellkept._cli.invocation import Invocation, Names
from wellkept._cli.output import notify
from wellkept._core import checks
from wellkept._memory import runtime_of
from wellkept._stores.keys import verify_key
from wellkept.errors import InvalidInput

commands = Commands()
keys = commands.group("keys", "Manage the server's API keys.")

_EXTRA_GRANTS = ("tenant", "global", "moderate", "share-patterns")


@keys.add("create", creates=True, shared=("db", "tenant", "json"))
def create_key(
    call: Invocation,
    user: Annotated[str | None, "Bind it to one user, not the tenant."] = None,
    name: Annotated[str | None, "A note of what it is for."] = None,
    project: Annotated[Names, "One that it may name, or *; repeatable."] = None,
    agent: Annotated[Names, "One that it may name, or *; repeatable."] = None,
    read_only: Annotated[bool, "It may not write."] = False,
    grant: Annotated[Names, f"{', '.join(_EXTRA_GRANTS)}; repeatable."] = None,
    operator: Annotated[bool, "It may read all metrics, and manage all keys."] = False,
) -> None:
    """Make a key and print it. It cannot be shown again."""
    extra = {checks.choice(given, "--grant", _EXTRA_GRANTS) for given in grant or ()}
    if read_only and extra:
        raise InvalidInput("A --read-only key takes no --grant.")
    grants = Grants(
        write=() if read_only else {*Grants().write, *(extra & {"tenant", "global"})},
        moderate="moderate" in extra,
        share_patterns="share-patterns" in extra,
    )
    secret, key = call.memory.keys.create(
        call.tenant,
        user=user,
        name=name,
        grants=grants,
        projects=project,
        agents=agent,
        operator=operator,
    )
    call.report({"secret": secret, "key": key}, lambda: print(secret))
    notify(f"Made the key {key.id}. Keep it now: only its hash is stored.")


@keys.add("list", shared=("db", "json"))
def list_keys(call: Invocation, tenant: Annotated[str | None, "Only this one's."] = None) -> None:
    """List the keys, without their secrets."""
    found = call.memory.keys.list(tenant=tenant)
    columns = ("Id", "Date", "Name", "Tenant", "User", "Writes", "Projects", "Agents")
    rows = []
    for key in found:
        reach = [", ".join(sorted(names)) for names in (key.grants.write, key.projects, key.agents)]
        rows.append((key.id, key.created_at, key.name, key.tenant, key.user or "(any)", *reach))
    call.report_table(found, columns, rows, "keys")


@keys.add("revoke", shared=("db", "json"))
def revoke_key(
    call: Invocation, id: Annotated[str, typer.Argument(help="Its id, or the key.")]
) -> None:
    """Delete a key. Running servers refuse it at once."""
    if key := verify_key(runtime_of(call.memory), id):
        id = key.id
    call.memory.keys.revoke(id)
    call.report({"revoked": id}, "Revoked.")

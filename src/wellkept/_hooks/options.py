"""The arguments that `wellkept install` writes into a client's settings."""

from pathlib import Path
from typing import NamedTuple, Self


class HookOptions(NamedTuple):
    client: str
    state: str  # the folder of this database's resident process
    user: str
    tenant: str = "default"
    embedder: str = "auto"
    db: str = ""  # a URL that may hold a password is in the state folder instead
    workspace: str = ""  # for a client that starts its MCP servers somewhere else

    @classmethod
    def parse(cls, arguments: list[str]) -> Self:
        """`argparse` is slow to import, and its exit code would block the user's prompt."""
        try:
            client, *rest = arguments
            given = dict(zip(rest[::2], rest[1::2], strict=True))
            return cls(client, **{flag.removeprefix("--"): value for flag, value in given.items()})
        except (TypeError, ValueError):
            raise ValueError("This command is for `wellkept install` to set up.") from None

    def arguments(self) -> list[str]:
        arguments = [self.client]
        for name, value in zip(self._fields[1:], self[1:], strict=True):
            if value != self._field_defaults.get(name):
                arguments += [f"--{name}", value]
        return arguments

    @property
    def folder(self) -> Path:
        return Path(self.state)

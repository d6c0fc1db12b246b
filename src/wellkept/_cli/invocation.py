"""The options that commands share, and the database and scope that they name."""

import inspect
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property, wraps
from typing import Annotated, Any

import typer

from wellkept import Grants, Memory, Scope, Settings
from wellkept._cli.output import notify, progress, show_json, show_table
from wellkept._core import checks
from wellkept._core.records import VISIBILITIES
from wellkept._memory import runtime_of
from wellkept._storage.opening import file_named
from wellkept.errors import EmbedderError, NotFound

DEFAULT_USER = "me"

Names = list[str] | None  # of an option that may be repeated
Limit = Annotated[int | None, typer.Option(help="The most to show.")]


def parsed_time(text: str | None, option: str) -> datetime | None:
    return None if text is None else checks.parsed_time(text, option)


def _option(kind: Any, name: str, help: str, envvar: str | None = None) -> Any:
    option = typer.Option(name, help=help, envvar=envvar, rich_help_panel="Shared options")
    return Annotated[kind, option]


_OPTIONS = {
    "db": (_option(str | None, "--db", "A file or a database URL.", "WELLKEPT_URL"), None),
    "user": (_option(str | None, "--user", "Whose memory; 'me' if none.", "WELLKEPT_USER"), None),
    "tenant": (_option(str, "--tenant", "The user's tenant.", "WELLKEPT_TENANT"), "default"),
    "agent": (_option(str | None, "--agent", "Also reach this agent's memory."), None),
    "project": (_option(str | None, "--project", "Also reach this project's memory."), None),
    "embedder": (
        _option(
            str, "--embedder", "auto, none, local, openai:NAME or onnx:NAME.", "WELLKEPT_EMBEDDER"
        ),
        "auto",
    ),
    "json": (_option(bool, "--json", "Print JSON, for programs."), False),
}


@dataclass(kw_only=True)
class Invocation:
    creates: bool
    db: str | None
    user: str | None = None
    tenant: str = "default"
    agent: str | None = None
    project: str | None = None
    embedder: str = "auto"
    json: bool = False
    closing: ExitStack = field(default_factory=ExitStack)

    def open(self, *, background: bool = False, **options: Any) -> Memory:
        """Open the database until the command ends. Most commands just use `memory`."""
        if self.db and not self.creates and self.lacks_file():
            raise NotFound(f"There is no database at {self.db}. Check --db.")
        settings = Settings() if background else Settings(background_jobs=False)
        memory = Memory(self.db, embedder=self.chosen_embedder, settings=settings, **options)
        self.__dict__["memory"] = self.closing.enter_context(memory)
        return memory

    @property
    def chosen_embedder(self) -> str | None:
        return None if self.embedder.lower() == "none" else self.embedder

    def lacks_file(self) -> bool:
        """Whether opening the database would create a SQLite file."""
        path = file_named(self.db)
        return path is not None and not path.exists()

    @cached_property
    def memory(self) -> Memory:
        return self.open()

    @cached_property
    def scope(self) -> Scope:
        # Whoever can run this can read the file, so grants would protect nothing.
        grants = Grants(write=VISIBILITIES, share_patterns=True)
        user = DEFAULT_USER if self.user is None else self.user
        return self.memory.user(user, self.tenant, self.agent, self.project, grants)

    def report(self, result: object, for_people: Callable[[], object]) -> None:
        if self.json:
            show_json(result)
        else:
            for_people()

    def report_table(
        self, result: object, columns: Sequence[str], rows: Sequence[Sequence[object]], what: str
    ) -> None:
        """Print the result as JSON, or else a table. Without rows, it says "No <what>." instead."""
        self.report(result, lambda: show_table(columns, rows, empty=f"No {what}."))

    def finish_embedding(self) -> None:
        embed_pending(self.memory)


def embed_pending(memory: Memory) -> None:
    runtime = runtime_of(memory)
    waiting, done = runtime.vectors.pending(), 0
    try:
        if waiting:
            done = runtime.background.embed_some()  # any download shows its own bar first
        if done < waiting:
            with progress("Embedding", waiting) as advance:
                while done < waiting and (count := runtime.vectors.fill()):
                    advance(done := done + count)
    except EmbedderError as error:
        notify(f"warning: New records are found by keywords alone for now. {error}")


def command(
    group: typer.Typer,
    name: str | None = None,
    *,
    creates: bool = False,
    shared: tuple[str, ...] = tuple(_OPTIONS),
) -> Callable[[Callable[..., None]], None]:
    """Register a function that takes an `Invocation` and then its own arguments."""

    def register(function: Callable[..., None]) -> None:
        @wraps(function)
        def run(**arguments: Any) -> None:
            call = Invocation(creates=creates, **{key: arguments.pop(key) for key in shared})
            with call.closing:
                function(call, **arguments)

        own = list(inspect.signature(function, eval_str=True).parameters.values())[1:]
        keyword = inspect.Parameter.KEYWORD_ONLY
        common = [
            inspect.Parameter(key, keyword, annotation=_OPTIONS[key][0], default=_OPTIONS[key][1])
            for key in shared
        ]
        run.__signature__ = inspect.Signature([*own, *common])  # type: ignore[attr-defined]
        run.__annotations__ = {
            parameter.name: parameter.annotation for parameter in (*own, *common)
        }
        group.command(name)(run)

    return register


def subcommands(parent: typer.Typer, name: str, help: str) -> typer.Typer:
    group = typer.Typer(help=help, no_args_is_help=True)
    parent.add_typer(group, name=name)
    return group

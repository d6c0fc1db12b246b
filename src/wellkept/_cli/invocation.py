"""The options that commands share, and the database and scope that they name."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import cached_property
from typing import Annotated, Any

import typer

from wellkept._cli.output import dates_in, notify, progress, say, show_json, show_table
from wellkept._core.grants import Grants
from wellkept._core.records import VISIBILITIES
from wellkept._core.settings import Settings
from wellkept._memory import Memory, runtime_of
from wellkept._runtime.access import access_of
from wellkept._scope import Scope
from wellkept._storage.opening import file_named
from wellkept.errors import EmbedderError, NotFound

DEFAULT_USER = "me"
_FEW_RECORDS, _FEW_BYTES = 50_000, 64 * 2**20  # of statements, for an import to read

Names = list[str] | None  # of an option that may be repeated
Limit = Annotated[int | None, "The most to show."]
DryRun = Annotated[bool, "Only say what would happen."]
Model = Annotated[
    str | None, typer.Option(help="anthropic:NAME or openai:NAME.", envvar="WELLKEPT_MODEL")
]

# The options that name a scope.
SCOPE = ("db", "user", "tenant", "agent", "project", "private_to_project", "embedder")
ENVIRONMENT = {
    "db": "WELLKEPT_URL",
    "user": "WELLKEPT_USER",
    "tenant": "WELLKEPT_TENANT",
    "private_to_project": "WELLKEPT_PRIVATE_TO_PROJECT",
    "embedder": "WELLKEPT_EMBEDDER",
}


@dataclass(kw_only=True)
class Invocation:
    db: Annotated[str | None, "A file or a database URL."] = None
    user: Annotated[str | None, "Whose memory; 'me' if none."] = None
    tenant: Annotated[str, "The user's tenant."] = "default"
    agent: Annotated[str | None, "Also reach this agent's memory."] = None
    project: Annotated[str | None, "Also reach this project's memory."] = None
    private_to_project: Annotated[bool, "Keep what is written for the user to --project."] = False
    embedder: Annotated[str, "auto, none, local, or a name such as openai:NAME."] = "auto"
    json: Annotated[bool, "Print JSON, for programs."] = False
    creates: bool = False
    closing: ExitStack = field(default_factory=ExitStack)

    def open(self, *, background: bool = False, **options: Any) -> Memory:
        """Open the database until the command ends. Most commands just use `memory`."""
        if self.db and not self.creates and self.lacks_file():
            raise NotFound(f"There is no database at {self.db}. Check --db.")
        settings = Settings() if background else Settings(background_jobs=False)
        self.memory = Memory(self.db, embedder=self.chosen_embedder, settings=settings, **options)
        return self.closing.enter_context(self.memory)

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
        return self.scope_with(Grants(write=VISIBILITIES, share_patterns=True))

    def scope_with(self, grants: Grants) -> Scope:
        user = DEFAULT_USER if self.user is None else self.user
        scope = self.memory.user(
            user,
            self.tenant,
            self.agent,
            self.project,
            grants,
            private_to_project=self.private_to_project,
        )
        self.closing.enter_context(dates_in(access_of(scope).zone))
        return scope

    def report(self, result: object, for_people: str | Callable[[], object]) -> None:
        """Print the result as JSON, or else a text, or else call a function that prints it."""
        if self.json:
            show_json(result)
        elif isinstance(for_people, str):
            say(for_people)
        else:
            for_people()

    def report_table(
        self, result: object, columns: Sequence[str], rows: Sequence[Sequence[object]], what: str
    ) -> None:
        """Print the result as JSON, or else a table. Without rows, it says "No <what>." instead."""
        self.report(result, lambda: show_table(columns, rows, empty=f"No {what}."))


def embed_pending(memory: Memory, *, in_little_memory: bool = False) -> None:
    runtime = runtime_of(memory)
    waiting, done = runtime.vectors.pending(), 0
    try:
        if waiting:
            done = runtime.vectors.fill(1)  # any download shows its own bar first
        if done < waiting:
            with progress("Embedding", waiting) as advance:
                while done < waiting and (count := runtime.vectors.fill()):
                    advance(done := done + count)
    except EmbedderError as error:
        notify(f"warning: New records are found by keywords alone for now. {error}")
    read_statements(memory, in_little_memory=in_little_memory)


def read_statements(
    memory: Memory, *, if_more_than: int = 0, in_little_memory: bool = False
) -> None:
    """A command has no background in which to do this.

    It holds all of a user's sentences, so `in_little_memory` leaves a long history unfinished.
    """
    statements, done = runtime_of(memory).statements, 0
    if (waiting := statements.pending()) <= if_more_than:
        return
    with progress("Reading", waiting) as advance:
        while done < waiting:
            if in_little_memory and (waiting > _FEW_RECORDS or statements.nbytes() > _FEW_BYTES):
                break
            if not (count := statements.fill(256, wait_for_vectors=False)):
                return
            advance(done := done + count)
    if done < waiting:
        notify(
            f"note: {waiting - done:,} records can be searched, but their statements are not yet "
            "read. The next `wellkept context` reads them, or a server in its background."
        )

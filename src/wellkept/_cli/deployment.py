"""Commands for running on several machines."""

import logging
import os
import signal
import time
from contextlib import ExitStack, closing, suppress
from typing import Annotated

import typer

from wellkept import Settings
from wellkept._cli.invocation import Invocation, command
from wellkept._cli.output import notify, progress, say, show_json, show_table
from wellkept._core import checks
from wellkept._memory import runtime_of
from wellkept._storage.copying import copy_database
from wellkept._storage.opening import open_backend
from wellkept.errors import InvalidInput

commands = typer.Typer()


@command(commands, creates=True, shared=("db", "embedder"))
def worker(
    call: Invocation,
    model: Annotated[
        str | None,
        typer.Option(help="anthropic:NAME or openai:NAME, for jobs.", envvar="WELLKEPT_MODEL"),
    ] = None,
    redis: Annotated[
        str | None, typer.Option(help="The servers' Redis.", envvar="WELLKEPT_REDIS")
    ] = None,
    poll: Annotated[float, typer.Option(help="Seconds between looks for new work.")] = 1.0,
) -> None:
    """Run jobs and embed new records, until interrupted."""
    if not checks.number(poll, "--poll", most=3600):
        raise InvalidInput("--poll must be above 0.")
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    logging.getLogger("wellkept.jobs").setLevel(logging.INFO)  # where an outage shows
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # The servers beside it switch their background work off, often in a shared environment.
    os.environ["WELLKEPT_BACKGROUND_JOBS"] = "true"
    with suppress(KeyboardInterrupt):
        memory = call.open(background=True, model=model, redis=redis)
        notify("The worker is running." + ("" if model else " Jobs that need --model will wait."))
        while True:
            runtime_of(memory).background.wake()  # nothing tells it of other processes' writes
            time.sleep(poll)
    notify("Stopping. Unfinished jobs go back to the queue.")


@commands.command()
def copy(
    source: Annotated[str, typer.Argument(metavar="FROM", help="A file or a database URL.")],
    target: Annotated[str, typer.Argument(metavar="TO", help="A new file, or an empty database.")],
    json: Annotated[bool, typer.Option("--json", help="Print JSON, for programs.")] = False,
) -> None:
    """Copy a whole database to another backend, and verify the copy."""
    if ":memory:" in (source, target):
        raise InvalidInput("':memory:' ends with this command. Name a file or a URL.")
    with ExitStack() as stack:
        old = stack.enter_context(closing(open_backend(source, Settings(), existing=True)))
        new = stack.enter_context(closing(open_backend(target, Settings())))
        advance = stack.enter_context(progress("Copying and verifying", 1))
        counts = copy_database(old, new, lambda done, total: advance(done / total))
    if json:
        show_json(counts)
    else:
        show_table(("Table", "Rows"), [*counts.items()], empty="")
        say("Copied and verified.")

"""Printing. Stored text is shown as text: never as markup, and never as terminal commands."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime

from rich import box
from rich.console import Console
from rich.progress import Progress, TimeElapsedColumn
from rich.table import Table
from rich.text import Text

from wellkept._core.plain import to_plain

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_WIDTH_WHEN_PIPED = 120


def console(*, stderr: bool = False) -> Console:
    made = Console(stderr=stderr, markup=False, highlight=False, emoji=False)
    if not made.is_terminal:
        made.width = max(made.width, _WIDTH_WHEN_PIPED)
    return made


def local_time(moment: datetime) -> datetime:
    try:
        return moment.astimezone()
    except (OSError, OverflowError):  # Windows knows no local time before 1970 or after 3000
        return moment


def safe(value: object, style: str = "") -> Text:
    if isinstance(value, datetime):
        value = local_time(value).date()
    elif isinstance(value, float):
        value = f"{value:.2f}"
    text = "" if value is None else str(value).replace("\r\n", "\n")
    return Text(_CONTROL.sub("\ufffd", text), style=style)


def say(value: object = "", style: str = "") -> None:
    console().print(safe(value, style), soft_wrap=True)


def notify(message: str) -> None:
    """One line on standard error."""
    console(stderr=True).print(safe(" ".join(message.split())), soft_wrap=True)


def show_json(value: object) -> None:
    print(json.dumps(to_plain(value), indent=2))


def show_table(
    columns: Sequence[str], rows: Sequence[Sequence[object]], *, empty: str = ""
) -> None:
    if not rows:
        say(empty)
        return
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for name in columns:
        table.add_column(name, overflow="fold", no_wrap=name in ("Id", "Date", "Score"))
    for row in rows:
        table.add_row(*map(safe, row))
    console().print(table)


@contextmanager
def progress(label: str, total: float | None) -> Iterator[Callable[[float], None]]:
    """A bar on standard error, if that is a terminal. Call what it yields with the work done."""
    errors = console(stderr=True)
    columns = (*Progress.get_default_columns(), TimeElapsedColumn())
    with Progress(*columns, console=errors, transient=True, disable=not errors.is_terminal) as bar:
        task = bar.add_task(label, total=total)
        yield lambda done: bar.update(task, completed=done)

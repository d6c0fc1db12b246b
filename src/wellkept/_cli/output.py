"""Printing. Stored text is shown as text: never as markup, and never as terminal commands."""

import json
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import UTC, datetime, tzinfo
from functools import cache
from typing import TYPE_CHECKING

from wellkept._core.plain import to_plain

if TYPE_CHECKING:  # plain text does not wait for rich to be imported
    from rich.console import Console
    from rich.text import Text

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_WIDTH_WHEN_PIPED = 120

_zone: ContextVar[Callable[[], tzinfo]] = ContextVar("wellkept_zone", default=lambda: UTC)


def console(*, stderr: bool = False) -> "Console":
    from rich.console import Console

    made = Console(stderr=stderr, markup=False, highlight=False, emoji=False)
    if not made.is_terminal:
        made.width = max(made.width, _WIDTH_WHEN_PIPED)
    return made


@contextmanager
def dates_in(zone: Callable[[], tzinfo]) -> Iterator[None]:
    """`zone` is called only if a date is shown."""
    token = _zone.set(cache(zone))
    try:
        yield
    finally:
        _zone.reset(token)


def local_time(moment: datetime) -> datetime:
    try:
        return moment.astimezone(_zone.get()())
    except OverflowError:  # the first and last days of the calendar
        return moment


def safe(value: object, style: str = "") -> "Text":
    from rich.text import Text

    return Text(_printable(value), style=style)


def _printable(value: object) -> str:
    if isinstance(value, datetime):
        value = local_time(value).date()
    elif isinstance(value, float):
        value = f"{value:.2f}"
    text = "" if value is None else str(value).replace("\r\n", "\n")
    return _CONTROL.sub("\ufffd", text)


def say(value: object = "", style: str = "") -> None:
    if style:
        console().print(safe(value, style), soft_wrap=True)
    else:
        print(_printable(value), flush=True)


def notify(message: str) -> None:
    """One line on standard error."""
    print(_printable(" ".join(message.split())), file=sys.stderr, flush=True)


def show_json(value: object) -> None:
    print(json.dumps(to_plain(value), indent=2))


def show_table(
    columns: Sequence[str], rows: Sequence[Sequence[object]], *, empty: str = ""
) -> None:
    from rich import box
    from rich.table import Table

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
    from rich.progress import Progress, TimeElapsedColumn

    errors = console(stderr=True)
    columns = (*Progress.get_default_columns(), TimeElapsedColumn())
    with Progress(*columns, console=errors, transient=True, disable=not errors.is_terminal) as bar:
        task = bar.add_task(label, total=total)
        yield lambda done: bar.update(task, completed=done)

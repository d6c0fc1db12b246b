"""Databases to damage, and ways to damage them."""

import os
import sqlite3
import subprocess
from contextlib import closing, contextmanager

import psycopg
import pytest

from tests.helpers import Clock
from tests.transfer.lives import Life, scope_of, view
from wellkept import Memory, Settings
from wellkept.testing import HashEmbedder

PAGE = 4096


def opened(url, clock=None, **settings):
    chosen = Settings(background_jobs=False, summary_after_messages=6, **settings)
    return Memory(url, embedder=HashEmbedder(32), settings=chosen, clock=clock or Clock())


def lived_in(url, steps=0, seed=0):
    """Put something in every store, and return all that can then be read."""
    with opened(url, clock := Clock(), durable=False) as memory:
        Life(memory, scope_of(memory), clock, seed).live(steps)
        assert memory.flush().ok
    return seen(url)


def seen(url):
    clock = Clock()
    clock.advance(minutes=30)
    with opened(url, lambda: clock.now) as memory:
        return view(scope_of(memory))


def sql(url, statement):
    """Go behind the library's back."""
    address, is_postgres, schema = str(url).partition("?schema=")
    if is_postgres:
        options = f"-c search_path={schema}"
        connection = psycopg.connect(address, autocommit=True, options=options)
    else:
        connection = sqlite3.connect(url, isolation_level=None)
    with closing(connection):
        cursor = connection.execute(statement)
        return cursor.fetchall() if cursor.description else cursor.rowcount


def overwrite(path, start, data):
    with path.open("r+b") as file:
        file.seek(start)
        file.write(data)


def root_page(path, name):
    """Where the top of a table's or an index's tree starts in the file."""
    [(number,)] = sql(path, f"SELECT rootpage FROM sqlite_master WHERE name = '{name}'")
    return (number - 1) * PAGE


@contextmanager
def small_disk(folder, megabytes):
    folder.mkdir()
    command = ["mount", "-t", "tmpfs", "-o", f"size={megabytes}m", "tmpfs", folder]
    if os.name != "posix" or subprocess.run(command, capture_output=True, check=False).returncode:
        pytest.skip("a small tmpfs cannot be mounted here")
    try:
        yield folder
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


def fill_up(folder, leaving=0):
    """Returns the file that takes the room."""
    ballast = folder / "ballast"
    with ballast.open("wb", buffering=0) as file, pytest.raises(OSError, match="No space"):
        while True:
            file.write(bytes(PAGE))
    os.truncate(ballast, ballast.stat().st_size - leaving)
    return ballast

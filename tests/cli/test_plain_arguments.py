"""The quick reader of a command line agrees with typer's, or leaves the line to it."""

import pytest
import typer

from wellkept._cli.memories import commands
from wellkept._cli.program import new_app

PLAIN = [
    ["context", "Dinner?"],
    ["context", "--budget", "300", "", "--explain", "--json", "--session", "--odd", "--json"],
    ["search", "bees", "--user", "ann", "--user", "bo", "--project", "p", "--private-to-project"],
    ["remember", "Keeps bees", "--key", "hobby", "--db", "other.db", "--embedder", "none"],
]
OTHERS = [
    *(["context"], ["context", "a", "b"], ["context", "--help"], ["context", "--", "-a"]),
    *(["context", "a", "--budget", "x"], ["context", "a", "--budget=3"], ["search", "a", "--db"]),
    *(["context", "a", "--kind", "fact"], ["context", "a", "--since", "2024-05-01"]),
]


@pytest.fixture(scope="module")
def parser():
    return typer.main.get_command(new_app([commands]))


@pytest.mark.parametrize("line", PLAIN, ids=" ".join)
def test_it_gives_what_typer_gives(parser, monkeypatch, line):
    monkeypatch.setenv("WELLKEPT_USER", "cy")
    monkeypatch.setenv("WELLKEPT_TENANT", "")
    name, *words = line
    parsed = parser.commands[name].make_context(name, [*words]).params
    expected = {key: None if value in ((), []) else value for key, value in parsed.items()}
    assert commands.plain_call(name, words).keywords == expected


def test_anything_else_is_left_to_typer(monkeypatch):
    assert [line for line in OTHERS if commands.plain_call(line[0], line[1:])] == []
    monkeypatch.setenv("WELLKEPT_PRIVATE_TO_PROJECT", "no")
    assert commands.plain_call("context", ["a"]) is None

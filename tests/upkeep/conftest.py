import json
import signal
import sys
import warnings
from dataclasses import dataclass
from functools import cache

import pytest
import typer.main

from wellkept._cli import main

_get_command = cache(typer.main.get_command)  # most of what a run costs


@dataclass
class Outcome:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    def said(self, status):
        """The messages and advice of doctor's findings of one status."""
        found = [finding for finding in self.json["findings"] if finding["status"] == status]
        return " ".join(
            f"{finding['message']} {finding['advice'] or ''}" for finding in found
        ).strip()


@pytest.fixture
def run(monkeypatch, capsys):
    """The command, in this process, which is much cheaper than starting one."""

    def run_(*arguments):
        monkeypatch.setattr(sys, "argv", ["wellkept", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended, warnings.catch_warnings():
            main()
        return Outcome(ended.value.code, *capsys.readouterr())

    monkeypatch.setattr(typer.main, "get_command", _get_command)
    before = signal.getsignal(signal.SIGTERM)
    yield run_
    signal.signal(signal.SIGTERM, before)


@pytest.fixture
def doctor(run):
    return lambda url, *more: run("doctor", "--db", url, "--json", *more)

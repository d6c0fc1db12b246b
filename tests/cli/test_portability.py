"""The command on Windows. Elsewhere, these tests take away what Windows lacks."""

import os
import subprocess
import sys

import pytest

from wellkept import Memory

LIKE_WINDOWS = """
import os, signal, sys, types
import numpy, typer.core

for module, names in (
    (os, "fork register_at_fork sched_getaffinity getuid geteuid fchmod chown O_DIRECTORY"),
    (signal, "SIGKILL SIGHUP SIGALRM SIGUSR1 SIGPIPE alarm"),
):
    for name in names.split():
        vars(module).pop(name, None)
sys.modules.update(dict.fromkeys(["fcntl", "resource", "pwd", "grp", "termios"]))
typer.core.os = types.SimpleNamespace(**{**vars(os), "name": "nt"})
for stream in (sys.stdin, sys.stdout, sys.stderr):
    stream.reconfigure(encoding="cp1252")

from wellkept._cli import main
main()
"""


@pytest.fixture
def command(tmp_path):
    def run(*arguments):
        strict = ["-X", "warn_default_encoding", "-W", "error::EncodingWarning"]
        line = [sys.executable, *strict, "-c", LIKE_WINDOWS, *arguments, "--db", "memory.db"]
        variables = {**os.environ, "WELLKEPT_EMBEDDER": "none", "PRICE": "5"}
        result = subprocess.run(line, cwd=tmp_path, env=variables, capture_output=True, check=False)
        assert (result.returncode, result.stderr) == (0, b"")
        return result.stdout.decode()

    return run


def test_text_dates_and_patterns_of_files(command, tmp_path):
    text = "北京 costs $PRICE or %PRICE%"
    command("remember", text)
    for name in ("a", "[b]"):
        (tmp_path / f"{name}.csv").write_text(f"text,date\nBorn in {name},1950-05-05\n", "utf-8")
    command("import", "a*.csv", "[b].csv")
    with Memory(tmp_path / "memory.db", embedder=None) as memory:
        assert text in [fact.text for fact in memory.user("me").facts.list()]
    shown = command("facts")
    assert all(part in shown for part in (text, "Born in a", "Born in [b]", "1950-05-0"))
    assert "verified" in command("backup", "copy.db")

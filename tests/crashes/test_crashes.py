"""A few rounds of the harness. It forks, so it gets a process without pytest's threads."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.backends import BACKENDS
from tests.crashes.workloads import WORKLOADS

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")


def harness(*arguments):
    command = [sys.executable, "-m", "tests.crashes", "--seed", "1", *arguments]
    root = Path(__file__).parents[2]
    return subprocess.run(command, cwd=root, capture_output=True, text=True, check=False)


def test_killed_writers_lose_nothing(request):
    server = []
    if "postgres" in BACKENDS:
        server = ["--postgres", request.getfixturevalue("postgres").url]
    kills = str(2 * len(WORKLOADS) * len(BACKENDS))
    result = harness("--kills", kills, "--workloads", *WORKLOADS, "--backends", *BACKENDS, *server)
    assert result.returncode == 0, result.stderr
    assert len(json.loads(result.stdout)) == len(WORKLOADS) * len(BACKENDS)


def test_it_notices_when_atomicity_is_broken():
    result = harness("--sabotage", "--workloads", "writes", "--backends", "sqlite")
    assert result.returncode == 1
    assert "half-applied" in result.stderr.splitlines()[-1]

import json
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces a cap on address space.")
def test_input_past_each_limit_is_refused_within_a_cap_on_memory():
    """Limits are checked above the backends. Work in proportion to 2**40 would never end."""
    command = [sys.executable, "-m", "tests.safety.oversized", ":memory:"]
    child = subprocess.run(
        command, cwd=Path(__file__).parents[2], capture_output=True, text=True, check=False
    )
    assert child.returncode == 0, child.stdout[-300:] + child.stderr
    outcomes = [json.loads(line) for line in child.stdout.splitlines()]
    assert len(outcomes) == 41
    assert [(name, said) for name, limit, said in outcomes if not said or limit not in said] == []

"""Each framework's own runner remembers across processes."""

import os
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

from tests.helpers import python
from wellkept import Memory

EXAMPLES = Path(__file__).parents[2] / "examples"
_NO_TRACING = {"LANGSMITH_TRACING": "false", "LANGCHAIN_TRACING_V2": "false"}


@pytest.mark.parametrize("framework", ["langgraph", "openai_agents", "pydantic_ai"])
def test_what_one_process_was_told_reaches_the_model_in_another(framework, tmp_path, monkeypatch):
    for name, value in _NO_TRACING.items():
        monkeypatch.setenv(name, value)
    script, database = EXAMPLES / f"{framework}_memory.py", tmp_path / "memory.db"
    command = [sys.executable, script, database, "My locker number is 417"]
    told = subprocess.run(command, capture_output=True, text=True, env=os.environ, check=False)
    assert told.stdout == "Noted.\n", told.stderr

    answer = runpy.run_path(str(script))["answer"]
    with Memory(database, embedder=None) as memory:
        assert "number is 417" in answer(memory.user("alice"), "What is my locker number?")
        assert answer(memory.user("bob"), "What is my locker number?") == "Noted."


def test_the_mem0_program_runs(capsys):
    runpy.run_path(str(EXAMPLES / "mem0_program.py"))
    assert "I drink green tea {'topic': 'food'}" in capsys.readouterr().out


def test_a_missing_framework_names_its_extra_and_mem0_is_not_needed():
    code = """
import importlib, sys
sys.modules.update(dict.fromkeys(["langgraph", "langchain_core", "agents", "pydantic_ai", "mem0"]))
from wellkept.errors import MissingExtra
from wellkept.integrations import mem0
for name in ("langgraph", "openai_agents", "pydantic_ai"):
    try:
        importlib.import_module(f"wellkept.integrations.{name}")
    except MissingExtra as error:
        print(str(error).split()[-1])
"""
    extras = ["langgraph", "openai-agents", "pydantic-ai"]
    assert python(code).communicate()[0].split() == [f"'wellkept[{extra}]'" for extra in extras]

import os
import subprocess
from contextlib import closing

import pytest
from huggingface_hub import constants

from tests.coding.hooks import HooksInProcess
from wellkept._hooks import connection


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test sees this machine's clients, and none leaves a process behind."""
    folder = tmp_path / "a home"
    folder.mkdir()
    for name in list(os.environ):
        if name.startswith(("XDG_", "CLAUDE", "CODEX_", "GEMINI_")):
            monkeypatch.delenv(name)
    monkeypatch.delenv("WELLKEPT_URL")
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("HF_HUB_CACHE", constants.HF_HUB_CACHE)
    yield folder
    for lock in folder.rglob(connection.LOCK):
        connection.stop(lock.parent)


def repository(folder):
    subprocess.run(["git", "init", "--quiet", folder], check=True)
    return folder


@pytest.fixture
def shop(tmp_path):
    return repository(tmp_path / "shop")


@pytest.fixture
def blog(tmp_path):
    return repository(tmp_path / "blog")


@pytest.fixture
def claude(shop, tmp_path):
    with closing(HooksInProcess("claude-code", tmp_path / "memory.db", shop)) as hooks:
        yield hooks

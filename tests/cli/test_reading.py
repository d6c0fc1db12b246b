"""A command that only reads changes no row."""

import pytest
from fastapi.testclient import TestClient

from tests.cli.in_process import cli
from tests.helpers import user
from tests.safety.traces import rows_by_table
from wellkept import Memory
from wellkept._cli import inspecting
from wellkept.testing import HashEmbedder


@pytest.fixture
def url(tmp_path):
    with Memory(path := str(tmp_path / "memory.db"), embedder=None) as memory:
        memory.user("me").remember("Keeps bees")
        memory.user("me").session("s").add(user("I am allergic to nuts."))
    before = rows_by_table(path)
    yield path
    assert rows_by_table(path) == before
    Memory(path, embedder=HashEmbedder()).close()


def test_searching_and_exporting_choose_no_embedder(url):
    for command in (["search", "bees"], ["export"]):
        assert "Keeps bees" in cli(*command, "--db", url).stdout


@pytest.mark.parametrize("embedder", ["auto", "local"])
def test_the_read_only_inspector(url, monkeypatch, embedder):
    def browse(app, _listener, _memory):
        key = inspecting.owners_key("default", inspecting.Grants(write=()))
        monkeypatch.setattr(type(app.state.service), "verify", lambda *_: key)
        headers = {"authorization": "Bearer any"}
        with TestClient(app, base_url="http://localhost", headers=headers) as client:
            asked = {"message": "A snack?", "session": "new"}
            shown.append(client.post("/v1/context?user=me", json=asked).text)

    shown = []
    monkeypatch.setattr(inspecting, "run", browse)
    cli("ui", "--read-only", "--no-browser", "--db", url, "--embedder", embedder)
    assert "nuts" in shown[0]

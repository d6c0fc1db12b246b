"""A leading `~` means what it does in a shell, wherever a path is given."""

import os

import pytest

from tests.cli.in_process import cli, cli_json
from wellkept._embedders.onnx import OnnxEmbedder


@pytest.fixture(autouse=True)
def _folders(tmp_path, monkeypatch):
    for name in ("home", "here"):
        (tmp_path / name).mkdir()
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    monkeypatch.setenv("WELLKEPT_EMBEDDER", "none")
    monkeypatch.chdir(tmp_path / "here")


starts = pytest.mark.parametrize(
    ("start", "meant"),
    [
        ("~/", "home/"),
        ("./~", "here/~"),
        pytest.param(
            "~no-such-user-",
            "here/~no-such-user-",
            marks=pytest.mark.skipif(os.name == "nt", reason="Windows guesses anyone's home"),
        ),
    ],
)


@starts
def test_databases_exports_and_backups(tmp_path, start, meant):
    db = ("--db", f"{start}a.db")
    assert cli("remember", "Keeps bees", *db).returncode == 0
    assert cli_json("export", f"{start}a.jsonl", *db) == {"fact": 1}
    assert cli_json("import", f"{start}a.jsonl", "--dry-run", *db)["unchanged"] == {"fact": 1}
    assert cli("backup", f"{start}b.db", *db).returncode == 0
    assert all((tmp_path / f"{meant}{name}").is_file() for name in ("a.db", "a.jsonl", "b.db"))


@starts
def test_an_embedders_folder(tmp_path, start, meant):
    (folder := tmp_path / f"{meant}model").mkdir()
    assert OnnxEmbedder(f"{start}model").name == f"onnx:{folder.resolve()}"

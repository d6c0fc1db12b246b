import sqlite3

import pytest

from wellkept import Memory
from wellkept._doctor.examination import Examination
from wellkept.errors import StorageError


def link(monkeypatch, version):
    monkeypatch.setattr(sqlite3, "sqlite_version", version)
    monkeypatch.setattr(sqlite3, "sqlite_version_info", tuple(map(int, version.split("."))))


def test_too_old_a_library_is_refused_before_a_file_is_made(monkeypatch, tmp_path):
    link(monkeypatch, "3.34.1")
    with pytest.raises(StorageError, match=r"3\.35 or later.*3\.34\.1"):
        Memory(tmp_path / "new.db", embedder=None)
    assert list(tmp_path.iterdir()) == []


def test_doctor_notes_the_wal_reset_bug(monkeypatch, tmp_path):
    path = str(tmp_path / "memory.db")
    Memory(path, embedder=None).close()
    affected = ["3.35.0", "3.44.5", "3.45.9", "3.50.6", "3.51.2"]
    for version in (*affected, "3.44.6", "3.50.7", "3.51.3", "3.52.0"):
        link(monkeypatch, version)
        found = Examination(url=path, embedder=None).run()
        notes = [finding.status for finding in found if "WAL-reset" in finding.message]
        assert notes == ["ok"] * (version in affected)

"""The `url` fixture: an empty database on each backend."""

import pytest


@pytest.fixture(params=["sqlite"])
def url(tmp_path):
    return str(tmp_path / "memory.db")

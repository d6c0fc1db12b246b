import platform
import re
from pathlib import Path
from types import SimpleNamespace

import pytest

from wellkept._server import heap


def resident_mib():
    return int(re.search(r"VmRSS:\s+(\d+)", Path("/proc/self/status").read_text())[1]) / 1024


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="needs glibc")
def test_gaps_in_the_heap_go_back_to_the_system(monkeypatch):
    pauses = iter([None])  # the second pause ends it
    monkeypatch.setattr(heap, "time", SimpleNamespace(sleep=lambda _: next(pauses)))
    blocks = [b"x" * (2**16 + number) for number in range(1000)]
    del blocks[::2]
    before = resident_mib()
    with pytest.raises(StopIteration):
        heap.keep_trimming()
    assert resident_mib() < before - 15

"""Giving freed memory back to the system. glibc by itself returns only the end of a heap."""

import ctypes
import sys
import time

_PAUSE_SECONDS = 10


def keep_trimming() -> None:
    """Runs until the process ends. Where there is no glibc, it returns at once."""
    trim = getattr(ctypes.CDLL(None), "malloc_trim", None) if sys.platform == "linux" else None
    while trim:
        time.sleep(_PAUSE_SECONDS)
        trim(ctypes.c_size_t(0))

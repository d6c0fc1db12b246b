"""The `wellkept` command, which on SIGUSR1 prints how much of its heap is in use. Needs glibc.

Resident memory alone cannot show a leak, since it also counts what the allocators keep in reserve.
"""

import ctypes
import signal
import sys

from wellkept._cli import main


class MallocInfo(ctypes.Structure):
    """`struct mallinfo2`."""

    _names = "arena ordblks smblks hblks hblkhd usmblks fsmblks uordblks fordblks keepcost"
    _fields_ = [(name, ctypes.c_size_t) for name in _names.split()]


def report(*_):
    mallinfo = ctypes.CDLL(None).mallinfo2
    mallinfo.restype = MallocInfo
    heap = mallinfo()
    print(f"heap {sys.getallocatedblocks()} {heap.uordblks + heap.hblkhd}", flush=True)


if __name__ == "__main__":
    signal.signal(signal.SIGUSR1, report)
    main()

"""The rows in a SQLite file's pages, read without SQLite, which gives up on a damaged file.

Each page is read by itself, so the header, the schema and the trees' upper pages may all be gone.
SQLite's own `.recover` is part of its shell, and Python's `sqlite3` does not offer it.
"""

import os
import struct
from collections.abc import Iterator
from contextlib import suppress
from typing import BinaryIO

from wellkept._storage.connection import Row

_USUAL_PAGE = 4096
_PAGE_SIZES = {2**power for power in range(9, 17)}
_INDEX_BRANCH, _INDEX_LEAF, _TABLE_LEAF = 2, 10, 13
_LOG_HEADER, _FRAME_HEADER = 32, 24
_LOG_ORDERS = {0x377F0682: "<", 0x377F0683: ">"}  # by the log's first bytes
_INTEGER_SIZES = {1: 1, 2: 2, 3: 3, 4: 4, 5: 6, 6: 8}
_CONSTANTS = {0: None, 8: 0, 9: 1}


class Pages:
    def __init__(self, file: BinaryIO, log: BinaryIO | None) -> None:
        self._file = file
        header = file.read(100)
        stated = int.from_bytes(header[16:18])
        self._size = stated if stated in _PAGE_SIZES else 2**16 if stated == 1 else _USUAL_PAGE
        self._count = -(-file.seek(0, os.SEEK_END) // self._size)
        self._newer: dict[int, tuple[BinaryIO, int]] = {}  # pages that the log replaces
        if log:
            self._replay(log)

    def rows(self) -> Iterator[Row]:
        """Of every table and index, mixed. A cell that makes no sense is passed over."""
        for number in range(2, self._count + 1):  # the first holds the schema
            page = self._page(number)
            if page[0] not in (_INDEX_BRANCH, _INDEX_LEAF, _TABLE_LEAF):
                continue
            first = 12 if page[0] == _INDEX_BRANCH else 8
            end = min(first + 2 * int.from_bytes(page[3:5]), self._size)
            for (start,) in struct.iter_unpack(">H", page[first:end]):
                with suppress(ValueError, IndexError, struct.error):
                    if start >= end:
                        yield _values(self._payload(page, start))

    def _page(self, number: int) -> bytes:
        file, start = self._newer.get(number, (self._file, (number - 1) * self._size))
        try:
            file.seek(start)
            return file.read(self._size).ljust(self._size, b"\0")
        except OSError:  # a bad sector is one more damaged page
            return bytes(self._size)

    def _payload(self, page: bytes, at: int) -> bytes:
        length, at = _varint(page, at + 4 * (page[0] == _INDEX_BRANCH))
        most = (self._size - 12) * 64 // 255 - 23
        if page[0] == _TABLE_LEAF:
            most, at = self._size - 35, _varint(page, at)[1]
        if length <= most:
            return page[at : at + length]
        least = (self._size - 12) * 32 // 255 - 23
        here = least + (length - least) % (self._size - 4)
        here = here if here <= most else least
        payload, link = bytearray(page[at : at + here]), page[at + here : at + here + 4]
        seen = set()
        while len(payload) < length:
            number = int.from_bytes(link)
            if not 1 < number <= self._count or number in seen:
                raise ValueError
            seen.add(number)
            overflow = self._page(number)
            link = overflow[:4]
            payload += overflow[4:]
        return bytes(payload[:length])

    def _replay(self, log: BinaryIO) -> None:
        """Take the committed frames, up to the first whose checksum is wrong."""
        header = log.read(_LOG_HEADER)
        order = _LOG_ORDERS.get(int.from_bytes(header[:4]))
        if order is None or int.from_bytes(header[8:12]) != self._size:
            return
        sums, waiting = _checksum(header[:24], order, (0, 0)), {}
        while len(frame := log.read(_FRAME_HEADER + self._size)) == _FRAME_HEADER + self._size:
            number, count_after = struct.unpack_from(">II", frame)
            sums = _checksum(frame[:8] + frame[_FRAME_HEADER:], order, sums)
            if frame[8:16] != header[16:24] or sums != struct.unpack_from(">II", frame, 16):
                return
            waiting[number] = (log, log.tell() - self._size)
            if count_after:  # it ends a commit
                self._newer |= waiting
                self._count, waiting = count_after, {}


def _checksum(data: bytes, order: str, sums: tuple[int, int]) -> tuple[int, int]:
    first, second = sums
    for even, odd in struct.iter_unpack(f"{order}II", data):
        first = (first + even + second) & 0xFFFFFFFF
        second = (second + odd + first) & 0xFFFFFFFF
    return first, second


def _varint(data: bytes, at: int) -> tuple[int, int]:
    """The number, and where it ends."""
    number = 0
    for place in range(at, at + 8):
        number = number << 7 | data[place] & 0x7F
        if data[place] < 0x80:
            return number, place + 1
    return number << 8 | data[at + 8], at + 9


def _values(payload: bytes) -> Row:
    body, at = _varint(payload, 0)
    header_end, values = body, list[object]()
    while at < header_end:
        kind, at = _varint(payload, at)
        size = (kind - 12) // 2 if kind >= 12 else _INTEGER_SIZES.get(kind, 8 * (kind == 7))
        data, body = payload[body : body + size], body + size
        if kind >= 12:
            values.append(data.decode() if kind % 2 else data)
        elif kind in _CONSTANTS:
            values.append(_CONSTANTS[kind])
        elif kind in _INTEGER_SIZES:
            values.append(int.from_bytes(data, signed=True))
        else:
            values.append(struct.unpack(">d", data)[0])
    if body != len(payload):
        raise ValueError
    return tuple(values)

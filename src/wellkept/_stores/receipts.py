"""Receipts: what the server remembers of a request that came with an idempotency key."""

from typing import Any

from msgspec import UNSET

from wellkept._core.kinds import RecordKind
from wellkept._core.payloads import CommonPayload


class ReceiptPayload(CommonPayload, kw_only=True, frozen=True):
    """While the request is running, it has neither `answer` nor `done`."""

    request: str  # a hash of its method, path and body
    answer: Any = UNSET
    done: bool = False  # it was carried out, but its answer is not kept


RECEIPT = RecordKind(name="receipt", payload=ReceiptPayload, sends_events=False, restore=None)

"""Idempotency keys: a write that is sent again is answered from its receipt.

A receipt is a record of the user's, derived from every record that its answer shows. So erase
and forget empty it like any other copy.
"""

import hashlib
import json
import re
from collections.abc import Callable
from datetime import timedelta
from typing import Any

from msgspec import UNSET

from wellkept._core import labels
from wellkept._core.records import ID_LENGTH
from wellkept._runtime.access import access_of, transaction
from wellkept._runtime.writer import Writer
from wellkept._server.caller import Caller
from wellkept._server.problems import HttpError
from wellkept._storage.query import Query
from wellkept._stores.keys import keys_audience
from wellkept._stores.receipts import RECEIPT, ReceiptPayload
from wellkept.errors import Conflict, InvalidInput, StorageError, WellkeptError

_RECORD_ID = re.compile(rf'(?<=["\[])[a-z]{{{ID_LENGTH}}}(?=["\]])')
_PRUNED_PER_REQUEST = 4


def run_once(
    caller: Caller,
    idempotency_key: str,
    sent: list[str],
    work: Callable[[], Any],
    keep_answer: bool,
) -> Any:
    """`sent` holds the parts of the request that a repeat must have too."""
    runtime, key = caller.service.runtime, caller.key
    name = _digest(key.id, runtime.check.id(idempotency_key, "Idempotency-Key"))
    fingerprint = _digest(*sent)
    audience = access_of(caller.scope).own if caller.names_a_user else keys_audience(key.tenant)

    with transaction(runtime, None, audience) as writer:
        if receipt := writer.first(RECEIPT.name, key=name):
            return _replay(RECEIPT.read(receipt), fingerprint)
        _prune(writer)
        last_erase = writer.tables.last_erase()
        ends = writer.now + timedelta(seconds=caller.service.settings.idempotency_ttl)
        payload = ReceiptPayload(request=fingerprint)
        writer.create(RECEIPT.name, key=name, payload=payload, expires_at=ends)
    try:
        answer = work()
    except WellkeptError as error:
        # After a storage error the write may have committed, so the key stays taken.
        if not isinstance(error, StorageError):
            with transaction(runtime, None, audience) as writer:
                for receipt in writer.find(RECEIPT.name, key=name):
                    writer.delete(receipt)
        raise
    shown = tuple(map(labels.derived_from, set(_RECORD_ID.findall(json.dumps(answer)))))
    with transaction(runtime, None, audience) as writer:
        # An erase meanwhile could not reach the answer, which may show what it removed.
        if not keep_answer or writer.tables.last_erase() != last_erase:
            payload, shown = ReceiptPayload(request=fingerprint, done=True), ()
        else:
            payload = ReceiptPayload(request=fingerprint, answer=answer)
        for receipt in writer.find(RECEIPT.name, key=name):  # none if the user was erased meanwhile
            writer.update(receipt, payload=payload, labels=shown)
    return answer


def _replay(receipt: ReceiptPayload, fingerprint: str) -> Any:
    if receipt.request != fingerprint:
        raise InvalidInput("This Idempotency-Key was used for a different request.")
    if receipt.done:
        raise HttpError(
            409, "already_done", "This request was carried out. Its answer is not kept."
        )
    if receipt.answer is UNSET:
        raise Conflict(
            "The request with this Idempotency-Key is still running, or was cut off. "
            "Try again; if this lasts, check whether it took effect and use a new key."
        )
    return receipt.answer


def _prune(writer: Writer) -> None:
    oldest = Query([writer.audience], {"kind": RECEIPT.name, "limit": _PRUNED_PER_REQUEST})
    for receipt in writer.tables.records.find(oldest):
        if receipt.expires_at and receipt.expires_at <= writer.now:
            writer.delete(receipt)


def _digest(*parts: str) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()

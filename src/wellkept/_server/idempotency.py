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

from wellkept._core import labels
from wellkept._core.records import ID_LENGTH
from wellkept._runtime.access import transaction
from wellkept._runtime.writer import Writer
from wellkept._server.caller import Caller
from wellkept._server.problems import Refusal
from wellkept._storage.query import Query
from wellkept._stores.keys import keys_audience
from wellkept.errors import Conflict, InvalidInput, StorageError, WellkeptError

_KIND = "receipt"
_RECORD_ID = re.compile(rf'(?<=["\[])[a-z]{{{ID_LENGTH}}}(?=["\]])')
_PRUNED_A_TIME = 4


def run_once(
    caller: Caller,
    idempotency_key: str,
    request: str,
    work: Callable[[], Any],
    *,
    keep_answer: bool,
) -> Any:
    runtime, key = caller.memory._runtime, caller.key
    name = _digest(key.id, runtime.check.id(idempotency_key, "Idempotency-Key"))
    fingerprint = _digest(
        request.partition("/v1/")[2], request.split()[0], caller.admission.body.hex()
    )
    home = caller.scope._access.own if caller.names_a_user else keys_audience(key.tenant)

    with transaction(runtime, None, home) as writer:
        if receipt := writer.first(_KIND, key=name):
            return _replay(receipt.data, fingerprint)
        _prune(writer)
        last_erase = writer.tables.last_erase()
        ends = writer.now + timedelta(seconds=caller.admission.service.settings.idempotency_ttl)
        writer.create(_KIND, key=name, data={"request": fingerprint}, expires_at=ends)
    try:
        answer = work()
    except WellkeptError as error:
        # After a storage error the write may have committed, so the key stays taken.
        if not isinstance(error, StorageError):
            with transaction(runtime, None, home) as writer:
                for receipt in writer.find(_KIND, key=name):
                    writer.delete(receipt)
        raise
    shown = tuple(map(labels.derived_from, set(_RECORD_ID.findall(json.dumps(answer)))))
    with transaction(runtime, None, home) as writer:
        # An erase meanwhile could not reach the answer, which may show what it removed.
        if not keep_answer or writer.tables.last_erase() != last_erase:
            outcome, shown = {"done": True}, ()
        else:
            outcome = {"answer": answer}
        for receipt in writer.find(_KIND, key=name):  # none if the user was erased meanwhile
            writer.update(receipt, data=receipt.data | outcome, labels=shown)
    return answer


def _replay(receipt: dict[str, Any], fingerprint: str) -> Any:
    if receipt["request"] != fingerprint:
        raise InvalidInput("This Idempotency-Key was used for a different request.")
    if "done" in receipt:
        raise Refusal(409, "already_done", "This request was carried out. Its answer is not kept.")
    if "answer" not in receipt:
        raise Conflict(
            "The request with this Idempotency-Key is still running, or was cut off. "
            "Try again; if this lasts, check whether it took effect and use a new key."
        )
    return receipt["answer"]


def _prune(writer: Writer) -> None:
    oldest = Query([writer.audience], {"kind": _KIND, "limit": _PRUNED_A_TIME})
    for receipt in writer.tables.records.find(oldest):
        if receipt.expires_at and receipt.expires_at <= writer.now:
            writer.delete(receipt)


def _digest(*parts: str) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()

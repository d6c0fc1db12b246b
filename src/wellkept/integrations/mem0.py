"""mem0's `Memory` on a wellkept database. It does not need mem0 to be installed."""

import asyncio
from collections.abc import Mapping, Sequence
from datetime import date
from types import EllipsisType
from typing import Any, Self

import wellkept
from wellkept._async.twin import Threads, Twin, threaded, threads_of
from wellkept._core import checks, payloads
from wellkept._core.records import Record
from wellkept._core.secrets import redact
from wellkept._integrations.mem0 import arguments
from wellkept._integrations.mem0.filters import Filter, read
from wellkept._integrations.mem0.inferring import inferred
from wellkept._integrations.mem0.tenant import TenantMemories
from wellkept._memory import runtime_of
from wellkept._stores.adapted import mem0 as stored
from wellkept.errors import InvalidInput, StoreDisabled

__all__ = ["AsyncMemory", "Memory"]

_Json = dict[str, Any]
_Messages = str | Mapping[str, Any] | Sequence[Mapping[str, Any]]

_LIMIT_IN_1X, _LIMIT_IN_2X = 100, 20


class Memory:
    """It reaches the memories that were added through it in one tenant, and nothing else."""

    def __init__(
        self, memory: wellkept.Memory | wellkept.AsyncMemory, tenant: str = "default"
    ) -> None:
        if not isinstance(memory, wellkept.Memory | wellkept.AsyncMemory):
            raise InvalidInput("Pass a database: mem0.Memory(wellkept.Memory('memory.db')).")
        opened = memory.sync if isinstance(memory, wellkept.AsyncMemory) else memory
        self._runtime = runtime_of(opened)
        self._check = self._runtime.check
        if not self._runtime.enabled("facts"):
            raise StoreDisabled("mem0's memories need the store 'facts', which is switched off.")
        self._memories = TenantMemories(self._runtime, self._check.id(tenant, "tenant"))

    def add(
        self,
        /,
        messages: _Messages,
        *,
        user_id: str | None = None,
        agent_id: str | None = None,
        run_id: str | None = None,
        metadata: Mapping[str, Any] | None = None,
        expiration_date: str | date | None = None,
        infer: bool = True,
        prompt: str | None = None,
        **unsupported: object,
    ) -> _Json:
        """Store each message or, with `infer`, the new facts that the chat model finds in them."""
        arguments.refuse("add", **unsupported)
        ids = arguments.entity_ids(self._check, user_id, agent_id, run_id)
        pairs = arguments.metadata(self._check, metadata, ids)
        day = arguments.expiration(expiration_date)
        said = arguments.messages(self._check, messages)
        if self._runtime.settings.redact_messages:
            said = [message._replace(text=redact(message.text)) for message in said]
        if checks.flag(infer, "infer"):
            texts = inferred(self._runtime, self._memories, said, ids, prompt)
            memories = [(text, pairs) for text in texts]
        elif prompt is not None:
            raise InvalidInput("prompt has no effect with infer=False. Remove one of them.")
        else:
            memories = [(message.text, pairs | message.speaker()) for message in said]
        records = self._memories.add(ids, memories, day, only_new=infer)
        results: list[_Json] = [{"id": r.id, "memory": r.text, "event": "ADD"} for r in records]
        if not infer:
            for result, message in zip(results, said, strict=True):
                result |= {"actor_id": message.name, "role": message.role}
        return {"results": results}

    def search(
        self,
        /,
        query: str,
        *,
        user_id: str | None = None,
        agent_id: str | None = None,
        run_id: str | None = None,
        filters: Mapping[str, Any] | None = None,
        top_k: int | None = None,
        limit: int | None = None,
        threshold: float | None = None,
        show_expired: bool = False,
        **unsupported: object,
    ) -> _Json:
        """Find memories by keywords and by meaning, best first."""
        arguments.refuse("search", **unsupported)
        wanted, count = self._selection((user_id, agent_id, run_id), filters, top_k, limit)
        least = 0.0 if threshold is None else checks.fraction(threshold, "threshold")
        expired = checks.flag(show_expired, "show_expired")
        hits = self._memories.search(self._check.query(query), wanted, count, expired=expired)
        secrets = self._runtime.secrets  # its results go into prompts
        results = [
            stored.to_item(hit.record)
            | {"memory": secrets.text(hit.record.text), "score": hit.score}
            for hit in hits
            if hit.score >= least
        ]
        return {"results": results}

    def get(self, memory_id: str) -> _Json | None:
        """One memory, or None."""
        record = self._memories.get(self._check.id(memory_id, "memory_id"))
        is_live = record and record.state == stored.LIVE
        return stored.to_item(record) | {"score": None} if record and is_live else None

    def get_all(
        self,
        /,
        *,
        user_id: str | None = None,
        agent_id: str | None = None,
        run_id: str | None = None,
        filters: Mapping[str, Any] | None = None,
        top_k: int | None = None,
        limit: int | None = None,
        show_expired: bool = False,
        **unsupported: object,
    ) -> _Json:
        """List memories, oldest first."""
        arguments.refuse("get_all", **unsupported)
        wanted, count = self._selection((user_id, agent_id, run_id), filters, top_k, limit)
        expired = checks.flag(show_expired, "show_expired")
        records = self._memories.oldest(wanted, count, expired=expired)
        return {"results": [stored.to_item(record) for record in records]}

    def update(
        self,
        memory_id: str,
        text: str | None = None,
        metadata: Mapping[str, Any] | None = None,
        expiration_date: str | date | EllipsisType | None = ...,
        data: str | None = None,
    ) -> _Json:
        """Change the text (`data` in 1.x), merge in metadata, or set or clear the expiry."""
        text = _either(text=text, data=data)
        if text is None and metadata is None and expiration_date is ...:
            raise InvalidInput("Give at least one of text, metadata and expiration_date.")

        def change(record: Record) -> stored.Mem0Payload:
            pairs = arguments.metadata(self._check, metadata, stored.ids_of(record))
            old = stored.MEM0.read(record)
            is_kept = expiration_date is ...
            day = old.expiration_date if is_kept else arguments.expiration(expiration_date)
            return payloads.replace(old, metadata=old.metadata | pairs, expiration_date=day)

        new_text = None if text is None else self._check.text(text, "text")
        self._memories.update(self._check.id(memory_id, "memory_id"), new_text, change)
        return {"message": "Memory updated successfully!"}

    def delete(self, memory_id: str) -> _Json:
        """Delete a memory. Its history stays, until its user forgets that id or is erased."""
        self._memories.delete(self._check.id(memory_id, "memory_id"))
        return {"message": "Memory deleted successfully!"}

    def delete_all(
        self, user_id: str | None = None, agent_id: str | None = None, run_id: str | None = None
    ) -> _Json:
        """Delete the memories that have all of these ids."""
        ids = arguments.entity_ids(self._check, user_id, agent_id, run_id)
        self._memories.delete_all(read(self._check, None, ids))
        return {"message": "Memories deleted successfully!"}

    def history(self, memory_id: str) -> list[_Json]:
        """A memory's changes, oldest first."""
        record = self._memories.get(self._check.id(memory_id, "memory_id"))
        return stored.to_history(record) if record else []

    def close(self) -> None:
        """It holds nothing of its own. The database that it was given stays open."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _selection(
        self, given: Sequence[object], filters: object, top_k: int | None, limit: int | None
    ) -> tuple[Filter, int]:
        ids = arguments.entity_ids(self._check, *given, needed=False)
        count = _either(top_k=top_k, limit=limit)
        if count is None:
            count = _LIMIT_IN_1X if ids else _LIMIT_IN_2X
        return read(self._check, filters, ids), checks.count(count, "top_k or limit")


def _either(**spellings: Any) -> Any:
    given = [value for value in spellings.values() if value is not None]
    if len(given) > 1:
        raise InvalidInput(f"Give either {' or '.join(spellings)}, not both.")
    return given[0] if given else None


class AsyncMemory(Twin[Memory]):
    """The same methods, awaited. Each runs on a thread."""

    def __init__(
        self, memory: wellkept.Memory | wellkept.AsyncMemory, tenant: str = "default"
    ) -> None:
        threads = threads_of(memory) if isinstance(memory, wellkept.AsyncMemory) else Threads()
        self._owns_threads = not isinstance(memory, wellkept.AsyncMemory)
        super().__init__(threads, lambda: Memory(memory, tenant))

    def close(self) -> None:
        """End its own threads; as in mem0, this is not awaited. The database stays open."""
        if self._owns_threads:
            self._threads.shut_down()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await asyncio.to_thread(self.close)

    add = threaded(Memory.add)
    search = threaded(Memory.search)
    get = threaded(Memory.get)
    get_all = threaded(Memory.get_all)
    update = threaded(Memory.update)
    delete = threaded(Memory.delete)
    delete_all = threaded(Memory.delete_all)
    history = threaded(Memory.history)

"""What memory does to one request's history, and with its reply."""

import hashlib
from dataclasses import replace

from wellkept._context.build import build_context
from wellkept._context.filters import NO_FILTER
from wellkept._context.gather import ContextQuery
from wellkept._context.turns import stored_turns
from wellkept._core import blocks
from wellkept._integrations.session_memory import SessionMemory
from wellkept._kinds.registry import enabled_sections
from wellkept._messages import binding, parts
from wellkept._messages.parts import Json
from wellkept._stores.sessions.stored import MESSAGE
from wellkept._wrap.apis import Api
from wellkept._wrap.matching import Stored
from wellkept._wrap.transcript import Transcript, storable_text


class Turn:
    """What a message recalled is stored with it, and put back at the same place in every later
    request. So each request extends the last, as a prompt cache and Claude's thinking need."""

    def __init__(self, api: Api, memory: SessionMemory) -> None:
        self._api = api
        self._memory = memory
        self._transcript = Transcript(memory.access, memory.session_id)
        self._last: Stored | None = None  # the message that the reply will follow
        self._digest = ""  # of all that was added to the request

    def with_memory(self, body: Json) -> Json:
        """Store the messages that are new, and return the body to send."""
        items = self._api.items(body)
        said = [(n, message) for n, item in enumerate(items) for message in self._api.to_chat(item)]
        continued = self._api.continued_reply(body)
        held = self._transcript.path_to(continued) if continued else []
        stored = self._store([message for _, message in said], held)
        if not (held or stored):
            return body
        self._last = (held + stored)[-1]

        core = self._memory.core()
        self._note_added(core)
        for earlier in held:
            self._note_added(_recalled(earlier))
        sent, stale = list(items), 0
        rewritten_before = self._transcript.state().rewritten_before
        for (place, message), match in zip(said, stored, strict=False):
            is_reply = message["role"] == "assistant"
            if is_reply and self._is_stale(items[place], match, rewritten_before):
                stale = place + 1
            if block := _recalled(match):
                sent[place] = self._api.with_recalled(items[place], block)
                self._note_added(block)
        # The oldest thinking may be left out, but never some from the middle.
        sent[:stale] = self._api.without_thinking(sent[:stale])
        body = body if sent == items else {**body, self._api.history_key: sent}
        return self._api.with_core(body, core) if core else body

    def store_reply(self, response: Json) -> None:
        parent, transcript = self._last, self._transcript
        messages = [m for item in self._api.reply_items(response) for m in self._api.to_chat(item)]
        # The session may have been deleted, or its user erased, while the model answered.
        if not (messages and parent and transcript.holds(parent)):
            return
        matcher, notes = transcript.matcher(messages), {"response": str(response.get("id"))}
        matched = [
            m and transcript.revise(m, notes, self._digest) for m in matcher.following(parent)
        ]
        stored = transcript.add(
            messages, matched, matcher, parent, notes=notes, prefix=self._digest
        )
        transcript.set_recallable(stored, True)

    def _store(self, messages: list[Json], held: list[Stored]) -> list[Stored]:
        """Returns a stored message for each one given, but for a prefill."""
        if not messages:
            return []
        transcript, parent = self._transcript, held[-1] if held else None
        matcher = transcript.matcher(messages)
        last_turn = transcript.state().last_turn
        matched = matcher.following(parent) if parent else matcher.history(last_turn)
        if matched[-1] is None and parts.ends_turn(messages[-1]):
            return self._store(messages[:-1], held)  # the start of the reply that the caller wants
        if not parts.starts_turn(messages[-1]):
            return transcript.add(messages, matched, matcher, parent)

        earlier = transcript.add(messages[:-1], matched[:-1], matcher, parent)
        shown, retried = held + earlier, matched[-1]
        transcript.set_recallable([*shown, *filter(None, [retried])], True)
        previous = shown[-1] if shown else None
        self._leave_branch(previous, retried)
        notes = {"recalled": self._recall(messages[-1], shown, retried)}
        if retried:
            return [*earlier, transcript.revise(retried, notes)]
        return earlier + transcript.add(messages[-1:], [None], matcher, previous, notes=notes)

    def _leave_branch(self, previous: Stored | None, retried: Stored | None) -> None:
        """The caller has gone back to edit or repeat a message, if others had followed it before.

        Only a reply that the model really gave counts as such a place. Examples or a greeting that
        open every request do not, and nor do requests that run side by side.
        """
        is_reply = previous and "response" in previous.notes
        if start := previous if is_reply else retried:
            left = [
                s for s in self._transcript.after(start) if not retried or s.name != retried.name
            ]
            if any("response" in stored.notes for stored in left):
                self._transcript.set_recallable(left, False)

    def _recall(self, message: Json, shown: list[Stored], retried: Stored | None) -> str:
        access, session_id = self._memory.access, self._memory.session_id
        history = [stored.record for stored in shown if not stored.is_forgotten]
        recent = stored_turns(history)
        if retried:  # without its labels, what it recalled the first time does not count as seen
            history.append(replace(retried.record, labels=()))
        query = ContextQuery(
            message=storable_text(access, parts.own_words(message)).strip(),
            budget=self._memory.budget,
            filter=NO_FILTER,
            recent=recent,
            session_id=session_id,
            history=history,
        )
        return build_context(access, enabled_sections(access), query).recalled

    def _is_stale(self, item: Json, reply: Stored, rewritten_before: int) -> bool:
        """Whether its thinking was written under other additions than those now before it."""
        if not reply.is_forgotten and MESSAGE.read(reply.record).prefix == self._digest:
            return False
        if self._api.binds_thinking:
            return bool(binding.signatures(item))
        # Other providers would take it, but it may quote what was forgotten.
        return reply.is_forgotten or reply.record.position < rewritten_before

    def _note_added(self, text: str) -> None:
        if text:
            self._digest = hashlib.sha256(f"{self._digest}{text}".encode()).hexdigest()


def _recalled(stored: Stored) -> str:
    """Nothing once all of its items are forgotten."""
    block: str = stored.notes.get("recalled") or ""
    return block if blocks.has_lines(block) else ""

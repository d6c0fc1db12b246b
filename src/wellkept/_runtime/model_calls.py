"""Calling a model for a `Memory`: bounded retries, and a record of what was spent.

Never call these inside a transaction.
"""

import json
import logging
import math
import random
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import Future
from concurrent.futures import wait as wait_for
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, cycle
from typing import Any

from wellkept._core.fair_pool import waiting_outside
from wellkept._core.meter import Meter
from wellkept._core.threads import on_thread
from wellkept._core.tracing import span
from wellkept._messages.parts import after_thinking
from wellkept._models.contract import ChatModel, ModelReply, ModelRequest, Usage
from wellkept._models.failures import TransientFailure, type_and_place
from wellkept._models.sdk import longest_reply
from wellkept._runtime.runtime import Runtime
from wellkept.errors import InvalidInput, ModelError, WellkeptError

_FIRST_WAIT, _LONGEST_WAIT = 0.5, 8.0
_LONGEST_RETRY_AFTER = 30.0
_JSON_STARTS_TRIED = 50
_GRACE = 2.0  # seconds
_MOST_ABANDONED = 256  # each keeps a thread, which cannot be stopped
_LONG_REPLY = 8192  # tokens; streamed, so that the timeout bounds a silence and not the whole reply

_log = logging.getLogger("wellkept.models")


class UnusableReply(ModelError):
    """The model answered, but the answer is empty, cut short, refused or not the JSON asked for."""


class OutOfTime(ModelError):
    """The caller's deadline passed."""


def ask_text(runtime: Runtime, *, system: str, prompt: str, max_tokens: int = 1024) -> str:
    """One question to the `Memory`'s model. Raises `ModelError` unless the answer is whole."""
    return _ask(runtime, system, [prompt], max_tokens, None)


def ask_json(
    runtime: Runtime,
    *,
    system: str,
    prompt: str,
    schema: Mapping[str, Any],
    examples: Sequence[tuple[str, str]] = (),
    max_tokens: int = 2048,
    list_is: str | None = None,
) -> dict[str, Any]:
    """Like `ask_text`, for a JSON object, which may come fenced or wrapped in prose.

    Keep the schema portable: all fields required, no bounds but `maxItems`, and
    `additionalProperties` false. Not every server obeys it: describe it in the prompt too, and
    check what comes back. `examples` are prompts with their replies, sent as earlier turns.
    With `list_is`, a reply that is a list of objects is read as the field of that name.
    """
    text = _ask(runtime, system, [*chain(*examples), prompt], max_tokens, schema)
    expected = set(schema.get("properties", ()))
    decoder = json.JSONDecoder(strict=False)
    end, candidates = 0, []
    for _ in range(_JSON_STARTS_TRIED):
        if (start := text.find("{", end)) < 0:
            break
        try:
            found, end = decoder.raw_decode(text, start)
        except (ValueError, RecursionError):
            end = start + 1
            continue
        if not expected or expected & found.keys() or "".join(_unfenced(text).split()) == "{}":
            candidates.append((end - start, dict(found)))
    if candidates:  # the prose around an answer may repeat the empty form
        return max(candidates, key=lambda pair: pair[0])[1]
    if list_is and (objects := _list_of_objects(text)) is not None:
        return {list_is: objects}
    raise UnusableReply("The model's reply holds no JSON object of the shape that was asked for.")


def _unfenced(text: str) -> str:
    return text.strip("`").removeprefix("json").strip()


def _list_of_objects(text: str) -> list[Any] | None:
    """It must be all the JSON there is: a `[]` inside a broken object is no answer."""
    start = text.find("[")
    try:
        found, end = json.JSONDecoder(strict=False).raw_decode(text, max(start, 0))
    except (ValueError, RecursionError):
        return None
    if start < 0 or {*"[]{}"} & {*text[:start], *text[end:]}:
        return None
    return list(found) if all(isinstance(item, dict) for item in found) else None


def _ask(
    runtime: Runtime,
    system: str,
    turns: list[str],
    max_tokens: int,
    schema: Mapping[str, Any] | None,
) -> str:
    if runtime.model is None:
        raise InvalidInput("This needs a chat model. Open the memory with Memory(model=...).")
    roles = cycle(("user", "assistant"))
    messages = [{"role": next(roles), "content": text} for text in turns]
    request = ModelRequest(messages=messages, system=system, schema=schema, max_tokens=max_tokens)
    reply = call_model(runtime, runtime.model, request)
    text = after_thinking(reply.text).strip()
    if reply.stop != "done" or not text:
        fault = "empty" if reply.stop == "done" else reply.stop
        raise UnusableReply(f"The model '{runtime.model.name}' gave no usable reply ({fault}).")
    return text


def call_model(
    runtime: Runtime,
    model: ChatModel,
    request: ModelRequest,
    *,
    retries: int | None = None,
    deadline: float = math.inf,
) -> ModelReply:
    """`deadline` is on the clock of `time.monotonic`."""
    retries = runtime.settings.model_retries if retries is None else retries
    call = _ModelCall(model, request, deadline, runtime.abandoned_model_calls)
    attempt = 0
    while True:
        timeout = min(runtime.settings.model_timeout, call.time_left())
        try:
            with span(f"chat {model.name}", is_remote=True) as traced:
                traced |= {"gen_ai.operation.name": "chat", "gen_ai.request.model": model.name}
                reply = call.attempt(timeout)
                traced["gen_ai.usage.input_tokens"] = reply.usage.input_tokens
                traced["gen_ai.usage.output_tokens"] = reply.usage.output_tokens
        except TransientFailure as failure:
            call.time_left()
            wait = failure.retry_after
            if wait is None:
                wait = min(_FIRST_WAIT * 2 ** min(attempt, 8), _LONGEST_WAIT)
                wait *= random.uniform(0.75, 1)
            too_long = wait > min(_LONGEST_RETRY_AFTER, deadline - time.monotonic())
            # Text that was passed on cannot be taken back, so a second attempt would repeat it.
            if attempt >= retries or too_long or call.has_sent_text:
                raise
            attempt += 1
            _log.info("%s Retrying.", failure, extra={"model": model.name, "attempt": attempt})
            time.sleep(wait)
        else:
            record_usage(runtime.meter, model.name, reply.usage)
            return reply


def record_usage(meter: Meter, model: str, usage: Usage) -> None:
    meter.record("model_tokens", usage.input_tokens, direction="input", model=model)
    meter.record("model_tokens", usage.output_tokens, direction="output", model=model)
    if usage.cost is not None:
        meter.record("model_cost", usage.cost, model=model)


@dataclass
class _ModelCall:
    """It stands between a stream and its reader, to end the stream at the deadline."""

    model: ChatModel
    request: ModelRequest
    deadline: float
    abandoned: set[Future[ModelReply]]
    has_sent_text: bool = False
    _reader_error: Exception | None = None
    _heard_at: float = 0.0

    def time_left(self) -> float:
        left = self.deadline - time.monotonic()
        if left <= 0:
            raise OutOfTime("The time for this turn ran out while waiting for the model.")
        return left

    def attempt(self, timeout: float) -> ModelReply:
        has_reader = self.request.on_text is not None
        is_streamed = has_reader or longest_reply(self.model, self.request) > _LONG_REPLY
        on_text = self._hear if is_streamed else None
        request = replace(self.request, timeout=timeout, on_text=on_text)
        try:
            # A reader expects to be called on this thread.
            reply = self.model.complete(request) if has_reader else self._wait_for_reply(request)
        except Exception as error:
            if isinstance(error, WellkeptError) or error is self._reader_error:
                raise
            fault = f"failed with {type_and_place(error)}"
        else:
            if isinstance(reply, ModelReply):
                return reply
            fault = "must return a wellkept.models.ModelReply"
        # Out here it is not chained to someone else's error, which may quote the prompt.
        raise ModelError(f"The model '{self.model.name}' {fault}.")

    def _hear(self, text: str) -> None:
        self.time_left()
        self._heard_at = time.monotonic()
        if text and self.request.on_text:
            self.has_sent_text = True
            try:
                self.request.on_text(text)
            except Exception as error:
                self._reader_error = error
                raise

    def _wait_for_reply(self, request: ModelRequest) -> ModelReply:
        """Gives up on a model that does not keep to its timeout."""
        model = self.model
        if len(self.abandoned) < _MOST_ABANDONED:
            # Long enough for an SDK's own timeout to come first, which is retried.
            silence = 2 * request.timeout + _GRACE
            self._heard_at = time.monotonic()
            call = on_thread(partial(model.complete, request))
            with waiting_outside():
                while (left := self._heard_at + silence - time.monotonic()) > 0:
                    if wait_for([call], min(left, _GRACE)).done:
                        return call.result()
            self.abandoned.add(call)
            call.add_done_callback(self.abandoned.discard)
        self.time_left()
        raise ModelError(f"The model '{model.name}' timed out. Check it, or raise model_timeout.")

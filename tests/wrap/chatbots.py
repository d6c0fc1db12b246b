"""A chatbot as people write one, on each API and in each way of calling it."""

import asyncio
from contextlib import asynccontextmanager
from copy import deepcopy

from tests.fake_apis import FakeAnthropic, FakeOpenAI
from tests.helpers import user
from wellkept import wrap


class Chatbot:
    """It keeps its own history, with the SDK's objects in it, and sends all of it each time."""

    def __init__(self, scope, *steps, style="create", is_async=False, **options):
        self.api = self.fake(*steps, default="I see.")
        self.plain = (
            self.api.async_client(max_retries=0) if is_async else self.api.client(max_retries=0)
        )
        self.client = wrap(self.plain, scope, **{"session": "s", **options})
        self.style, self.is_async, self.history = style, is_async, []

    def say(self, text):
        self.history.append(user(text))
        return self.go_on()

    def go_on(self):
        response = self.send(self.history)
        self.history += self.kept(response)
        return response

    def send(self, history, **more):
        arguments = self.arguments(history) | more
        before = deepcopy(arguments)
        result = asyncio.run(self._call(self.resource(self.client), arguments))
        assert arguments == before
        return result

    async def _call(self, resource, arguments):
        if self.style == "helper":
            async with _entered(resource.stream(**arguments)) as stream:
                return await _awaited(getattr(stream, self.final)())
        if self.style == "raw":
            raw = await _awaited(resource.with_raw_response.create(**arguments))
            return await _awaited(raw.parse())
        return await _awaited(getattr(resource, self.style)(**arguments))

    def sent(self, number=-1):
        return self.api.requests[number][self.key]


class ChatCompletions(Chatbot):
    fake, key, final = FakeOpenAI, "messages", "get_final_completion"

    def resource(self, client):
        return client.chat.completions

    def arguments(self, history):
        system = {"role": "system", "content": "Be brief."}
        return {"model": "gpt-test", "messages": [system, *history]}

    def kept(self, response):
        return [response.choices[0].message.model_dump(exclude_none=True)]

    def result(self, response, text):
        call = response.choices[0].message.tool_calls[0]
        return {"role": "tool", "tool_call_id": call.id, "content": text}


class Responses(Chatbot):
    fake, key, final = FakeOpenAI, "input", "get_final_response"

    def resource(self, client):
        return client.responses

    def arguments(self, history):
        return {"model": "gpt-test", "instructions": "Be brief.", "input": history}

    def kept(self, response):
        return response.output

    def result(self, response, text):
        call_id = response.output[-1].call_id
        return {"type": "function_call_output", "call_id": call_id, "output": text}


class Messages(Chatbot):
    key, final = "messages", "get_final_message"

    def fake(self, *steps, default):
        return FakeAnthropic(*steps, default=default, thinks=True)

    def resource(self, client):
        return client.messages

    def arguments(self, history):
        return {
            "model": "claude-test",
            "max_tokens": 99,
            "system": "Be brief.",
            "messages": history,
        }

    def kept(self, response):
        return [{"role": "assistant", "content": response.content}]

    def result(self, response, text):
        answer = {"type": "tool_result", "tool_use_id": response.content[-1].id, "content": text}
        return user([answer])


CHATBOTS = [ChatCompletions, Responses, Messages]


def said(scope, session="s"):
    return [message.text for message in scope.session(session).messages()]


async def _awaited(result):
    return await result if hasattr(result, "__await__") else result


@asynccontextmanager
async def _entered(manager):
    if hasattr(manager, "__aenter__"):
        async with manager as stream:
            yield stream
    else:
        with manager as stream:
            yield stream

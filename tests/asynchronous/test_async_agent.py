import asyncio
import json
import threading

import pytest

from wellkept import AsyncAgent, AsyncMemory, current_async_scope
from wellkept.agent import Agent, AsyncConversation, AsyncToolHandler
from wellkept.errors import InvalidInput
from wellkept.testing import ScriptedModel, tool_calls


def with_alice(main):
    async def run():
        async with asyncio.timeout(60), AsyncMemory(embedder=None) as memory:
            await main(memory.user("alice"))

    asyncio.run(run())


async def note(text: str) -> str:
    return (await current_async_scope().remember(text)).text


def test_more_turns_than_threads_await_their_tools_together():
    async def main(alice):
        barrier, pieces = asyncio.Barrier(20), []

        async def meet(text: str) -> str:
            await barrier.wait()
            return await note(text)

        async def hear(text):
            pieces.append(text)

        models = [
            ScriptedModel([tool_calls(("meet", {"text": f"Shed {n}"})), "Ok"]) for n in range(20)
        ]
        turns = [AsyncAgent(alice, model, tools=[meet]).run("Go", on_text=hear) for model in models]
        assert [reply.text for reply in await asyncio.gather(*turns)] == pieces == ["Ok"] * 20
        assert len(await alice.facts.list()) == 20

    with_alice(main)


@pytest.mark.parametrize("during", ["request", "tool"])
def test_cancelling_ends_the_turn_and_the_next_need_not_wait(during):
    async def main(alice):
        loop, begun, answer, ran = (
            asyncio.get_running_loop(),
            asyncio.Event(),
            threading.Event(),
            [],
        )

        async def hang() -> None:
            begun.set()
            try:
                await asyncio.Event().wait()
            finally:
                ran.append("cancelled")

        def later() -> None:
            ran.append("later")

        def first(_):
            if during == "request":
                loop.call_soon_threadsafe(begun.set)
                answer.wait(90)
            return tool_calls(("hang", {}), ("later", {}))

        model = ScriptedModel([first, "Hello."])
        agent = AsyncAgent(alice, model, tools=[hang, later])
        turn = asyncio.create_task(agent.run("Go"))
        await begun.wait()
        turn.cancel()
        await asyncio.wait([turn])
        assert (await agent.run()).text == "Hello."
        answer.set()
        assert ran == (["cancelled"] if during == "tool" else [])
        assert json.dumps(model.requests[1].messages).count("interrupted") == 2 * len(ran)

    with_alice(main)


def test_a_loop_of_ones_own_a_handler_and_a_goal():
    async def main(alice):
        call = tool_calls(("note", {"text": "Likes tea"}))
        chat = AsyncConversation(alice, alice.session("s"), tools=[note])
        await chat.before("Hi")
        assert not (await chat.after(call)).finished
        assert (await chat.before())["messages"][-1]["content"] == "Likes tea"
        assert (await AsyncToolHandler(alice, [note]).handle(call)).runs[0].content == "Likes tea"
        goal = await alice.goals.create("Paint", steps=["Sand"])
        await AsyncAgent(alice, ScriptedModel(["Sanded."])).work_on(goal)
        assert goal.status == "completed"
        for scope, tools in ((alice, []), (alice.sync, [note])):
            with pytest.raises(InvalidInput, match="AsyncAgent"):
                Agent(scope, ScriptedModel(), tools=tools)

    with_alice(main)

"""An agent of the OpenAI Agents SDK that remembers. It needs no key and no download.

    python examples/openai_agents_memory.py memory.db "My locker number is 417"
    python examples/openai_agents_memory.py memory.db "What is my locker number?"

Each run is a new conversation. The stand-in model answers with what memory showed it.
"""

import asyncio
import sys
from uuid import uuid4

from agents import Agent, RunConfig, Runner
from agents.testing import ModelStep, ScriptedModel, assistant_message

from wellkept import Memory, Scope
from wellkept.integrations.openai_agents import WellkeptSession


def stand_in(call):
    return [assistant_message(call.input[-1].get("output", "Noted."))]


def answer(scope: Scope, message: str) -> str:
    session = WellkeptSession(scope, str(uuid4()))
    model = ScriptedModel([ModelStep.respond(stand_in)])
    agent = Agent("Assistant", instructions="You are helpful.", model=model, tools=session.tools())
    config = session.run_config(RunConfig(tracing_disabled=True))
    return asyncio.run(Runner.run(agent, message, session=session, run_config=config)).final_output


if __name__ == "__main__":
    database, *messages = sys.argv[1:] or [":memory:"]
    with Memory(database, embedder=None) as memory:
        for message in messages or ["My locker number is 417", "What is my locker number?"]:
            print(answer(memory.user("alice"), message))

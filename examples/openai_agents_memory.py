"""An agent of the OpenAI Agents SDK that remembers. It needs no key and no download.

    python examples/openai_agents_memory.py memory.db "I am allergic to peanuts"
    python examples/openai_agents_memory.py memory.db "What am I allergic to?"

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
        for message in messages or ["I am allergic to peanuts", "What am I allergic to?"]:
            print(answer(memory.user("alice"), message))

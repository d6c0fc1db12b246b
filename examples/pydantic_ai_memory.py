"""A Pydantic AI agent that remembers. It needs no key and no download.

    python examples/pydantic_ai_memory.py memory.db "My locker number is 417"
    python examples/pydantic_ai_memory.py memory.db "What is my locker number?"

Each run is a new conversation. The stand-in model answers with what memory showed it.
"""

import asyncio
import sys

from pydantic_ai import Agent
from pydantic_ai.messages import ModelResponse, TextPart, ToolReturnPart
from pydantic_ai.models.function import FunctionModel

from wellkept import Memory, Scope
from wellkept.integrations.pydantic_ai import WellkeptMemory


def stand_in(messages, _info):
    last = messages[-1].parts[-1]
    return ModelResponse([TextPart(last.content if isinstance(last, ToolReturnPart) else "Noted.")])


def answer(scope: Scope, message: str) -> str:
    agent = Agent(FunctionModel(stand_in), capabilities=[WellkeptMemory(scope)])
    return asyncio.run(agent.run(message)).output


if __name__ == "__main__":
    database, *messages = sys.argv[1:] or [":memory:"]
    with Memory(database, embedder=None) as memory:
        for message in messages or ["My locker number is 417", "What is my locker number?"]:
            print(answer(memory.user("alice"), message))

"""A LangGraph graph that remembers. It needs no key and no download.

    python examples/langgraph_memory.py memory.db "My locker number is 417"
    python examples/langgraph_memory.py memory.db "What is my locker number?"

Each run is a new conversation. The stand-in model answers with what memory showed it.
"""

import sys
from uuid import uuid4

from langchain_core.language_models import ParrotFakeChatModel
from langchain_core.messages import AIMessage
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition

from wellkept import Memory, Scope
from wellkept.integrations.langgraph import GraphMemory, WellkeptStore


def answer(scope: Scope, message: str) -> str:
    memory = GraphMemory(scope)
    model = ParrotFakeChatModel()  # a real one takes .bind_tools(memory.tools)

    def as_update(reply):
        return {"messages": [AIMessage(reply.text if reply.type == "tool" else "Noted.")]}

    graph = StateGraph(MessagesState)
    graph.add_node("recall", memory.recall)
    graph.add_node("model", memory.prompt("You are helpful.") | model | as_update)
    graph.add_node("tools", ToolNode(memory.tools))
    graph.add_node("record", memory.record)
    graph.add_edge(START, "recall")
    graph.add_edge("recall", "model")
    graph.add_conditional_edges("model", tools_condition, {"tools": "tools", "__end__": "record"})
    graph.add_edge("tools", "model")

    config = {"configurable": {"thread_id": str(uuid4())}}
    state = graph.compile(store=WellkeptStore(scope)).invoke({"messages": [message]}, config)
    return state["messages"][-1].text


if __name__ == "__main__":
    database, *messages = sys.argv[1:] or [":memory:"]
    with Memory(database, embedder=None) as memory:
        for message in messages or ["My locker number is 417", "What is my locker number?"]:
            print(answer(memory.user("alice"), message))

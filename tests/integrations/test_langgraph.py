import asyncio

import pytest
from langchain_core.language_models import FakeMessagesListChatModel
from langchain_core.messages import AIMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition

from tests.helpers import texts
from wellkept._stores.facts.store import NewFact, remember
from wellkept.integrations.langgraph import GraphMemory

CONFIG = {"configurable": {"thread_id": "t1", "user": "alice"}}


@pytest.fixture(autouse=True)
def _no_tracing(monkeypatch):
    monkeypatch.setenv("LANGSMITH_TRACING", "false")
    monkeypatch.setenv("LANGCHAIN_TRACING_V2", "false")


def build(scope, replies, *, saved=True, **options):
    """A function that takes a turn, and the list of the model's inputs."""
    memory, sent = GraphMemory(scope, **options), []
    model = FakeMessagesListChatModel(
        responses=[AIMessage(reply) if isinstance(reply, str) else reply for reply in replies]
    )

    def call(messages):
        sent.append(messages)
        return {"messages": [model.invoke(messages)]}

    graph = StateGraph(MessagesState)
    graph.add_sequence([("recall", memory.recall), ("model", memory.prompt("Be brief.") | call)])
    graph.add_node("tools", ToolNode(memory.tools))
    graph.add_node("record", memory.record)
    graph.add_edge(START, "recall")
    graph.add_conditional_edges("model", tools_condition, {"tools": "tools", "__end__": "record"})
    graph.add_edge("tools", "model")
    return graph.compile(InMemorySaver() if saved else None), sent


@pytest.mark.parametrize("is_async", [False, True])
def test_tools_run_for_the_configured_user(memory, alice, is_async):
    calls = [
        {"id": "1", "name": "memory_remember", "args": {"text": "Keeps bees"}},
        {"id": "2", "name": "memory_remember", "args": {}},
    ]
    graph, sent = build(
        lambda config: memory.user(config["configurable"]["user"]),
        [AIMessage("", tool_calls=calls), "Noted."],
    )
    given = {"messages": ["Hello"]}
    asyncio.run(graph.ainvoke(given, CONFIG)) if is_async else graph.invoke(given, CONFIG)
    assert texts(alice.facts.list()) == ["Keeps bees"]
    assert [message.status for message in sent[1][-2:]] == ["success", "error"]
    roles = [message.role for message in alice.session("t1").messages()]
    assert roles == ["user", "assistant", "tool", "tool", "assistant"]


@pytest.mark.parametrize("tools", ["compact", []])
def test_the_input_only_grows_until_something_is_forgotten(alice, tools):
    alice.profile.update(name="Alice")
    fact = alice.remember("Is allergic to peanuts")
    graph, sent = build(alice, ["One.", "Two.", "Three."], tools=tools)
    for _ in range(2):
        graph.invoke({"messages": ["What am I allergic to?"]}, CONFIG)
    assert sent[1][: len(sent[0])] == sent[0]
    assert sent[0][0].text.startswith("Be brief.")
    assert "Alice" in sent[0][0].text
    assert str(sent[1]).count("peanuts") == 1
    said = [text for text in texts(alice.session("t1").messages()) if text]
    assert said == ["What am I allergic to?", "One.", "What am I allergic to?", "Two."]

    alice.forget(fact.id)
    graph.invoke({"messages": ["Thanks"]}, CONFIG)
    assert "peanuts" not in str([sent[2], graph.get_state(CONFIG), *alice.export()])


def test_a_forgotten_facts_source_leaves_the_state_too(alice):
    (said,) = alice.session("old").add({"role": "user", "content": "I am allergic to peanuts"})
    graph, sent = build(alice, ["One.", "Two."])
    graph.invoke({"messages": ["What am I allergic to?"]}, CONFIG)
    alice.forget(alice.remember("Avoids nuts", source=said.id).id)
    graph.invoke({"messages": ["Thanks"]}, CONFIG)
    assert ["peanuts" in str(request) for request in sent] == [True, False]


def test_what_is_left_of_a_message_is_shown_and_leaves_no_other_thread_stale(alice):
    said = "The locker holds peanuts. The locker holds a racket."
    (source,) = alice.session("old").add({"role": "user", "content": said})
    graph, sent = build(alice, ["One.", "Two.", "Three."])
    graph.invoke({"messages": ["What is in the locker?"]}, CONFIG)
    quoting = remember(alice._access, NewFact(text="Avoids nuts"), "user", source.id, "peanuts")
    alice.forget(quoting.id)
    graph.invoke({"messages": ["And in the locker?"]}, {"configurable": {"thread_id": "t2"}})
    graph.invoke({"messages": ["Thanks"]}, CONFIG)
    assert "a racket" in str(sent[1])
    assert ["peanuts" in str(request) for request in sent] == [True, False, False]


def test_an_edited_learning_is_shown_in_its_new_words_only(alice):
    learning = alice.learnings.save("The exporter needs a quokka")
    graph, sent = build(alice, ["One.", "Two."])
    graph.invoke({"messages": ["What does the exporter need?"]}, CONFIG)
    alice.learnings.update(learning.id, "The exporter needs a wombat")
    graph.invoke({"messages": ["So what does the exporter need?"]}, CONFIG)
    assert "quokka" in str(sent[0]) and "quokka" not in str(sent[1]) and "wombat" in str(sent[1])


def test_without_a_checkpointer_the_threads_own_past_is_recalled(alice):
    graph, sent = build(alice, ["Noted.", "Peanuts."], saved=False)
    for message in ("I am allergic to peanuts", "What am I allergic to?"):
        graph.invoke({"messages": [message]}, CONFIG)
    assert "I am allergic to peanuts" in sent[1][-1].text


def thinking(thought):
    content = [{"type": "thinking", "thinking": thought}, {"type": "text", "text": "I see."}]
    return AIMessage(content, additional_kwargs={"reasoning_content": thought})


@pytest.mark.parametrize("pinned", [False, True])
def test_thinking_after_a_forgotten_item_goes(alice, pinned):
    fact = alice.remember("Is allergic to peanuts", pinned=pinned)
    graph, sent = build(alice, [*map(thinking, ["A greeting", "So: peanuts", "Later"]), "Bye."])
    for message in ("Hello", "What am I allergic to?"):
        graph.invoke({"messages": [message]}, CONFIG)
    alice.forget(fact.id)
    for message in ("Thanks", "Bye"):
        graph.invoke({"messages": [message]}, CONFIG)
    assert "peanuts" not in str([sent[2:], graph.get_state(CONFIG)])
    assert ("A greeting" in str(sent[3])) != pinned  # the core comes before everything
    assert "Later" in str(sent[3])
    assert sent[3][: len(sent[2])] == sent[2]


def test_what_is_recalled_can_be_text_beside_the_tools(alice):
    alice.remember("Is allergic to peanuts")
    graph, sent = build(alice, ["Peanuts."], as_tool=False)
    graph.invoke({"messages": ["What am I allergic to?"]}, CONFIG)
    assert [message.type for message in sent[0]] == ["system", "human", "human"]
    assert "peanuts" in sent[0][-1].text

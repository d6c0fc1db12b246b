"""`wellkept demo`: the main job on one screen, in a database that is thrown away."""

from typing import Annotated

import typer

from wellkept import Memory
from wellkept._cli.inspecting import (
    Browser,
    Port,
    listen_for_inspector,
    owners_key,
    serve_inspector,
)
from wellkept._cli.invocation import embed_pending
from wellkept._cli.output import say
from wellkept._demo.filling import DEMO_USER, PLAIN_CHAT_USER, open_demo

commands = typer.Typer()

_QUESTION = "Is there any seafood I must avoid?"
_REQUEST = "Book me a Thai place near where I live"


@commands.command()
def demo(
    ui: Annotated[bool, typer.Option("--ui", help="Explore it in the inspector.")] = False,
    port: Port = None,
    browser: Browser = True,
) -> None:
    """See it work on a few months of invented conversation."""
    if ui:
        with listen_for_inspector(port) as listener, open_demo(every_store=True) as memory:
            embed_pending(memory)
            serve_inspector(listener, memory, owners_key("default"), {"user": DEMO_USER}, browser)
    else:
        with open_demo(every_store=False) as memory:
            embed_pending(memory)
            _tour(memory)


def _tour(memory: Memory) -> None:
    marta, other = memory.user(DEMO_USER), memory.user("tom")
    messages = sum(session.messages for session in marta.sessions.list())
    say(f'1. After months of plain chat Noor asks: "{_REQUEST}"', "bold")
    say("   With no LLM call, her assistant is given:")
    items = memory.user(PLAIN_CHAT_USER).context(_REQUEST).items
    for line in sorted(item.text.partition(" ")[2] for item in items):
        say(f"   {line}")

    say(f'\n2. Marta, {messages} messages on, asks in new words: "{_QUESTION}"', "bold")
    hits = marta.search(_QUESTION, limit=1)
    for hit in hits:
        say(f"   {hit.at:%d %b %Y}  {hit.role or hit.kind}: {hit.text}")
    if not hits:
        say("   Nothing found: no stored word matches, and the embedder is not available.")

    say("\n3. A fact of hers changed, and its history is kept", "bold")
    homes = marta.facts.history("home")
    for fact in homes:
        until = f"{fact.invalidated_at:%d %b %Y}" if fact.invalidated_at else "now"
        say(f"   {fact.valid_from:%d %b %Y} to {until:<11}  {fact.text}")
    then = homes[0].valid_from + (homes[-1].valid_from - homes[0].valid_from) / 2
    for label, moment in (("today", None), (f"as of {then:%d %b %Y}", then)):
        found = marta.search("Which city do I live in?", kinds=["fact"], as_of=moment, limit=1)
        say(f"   Her city, {label}? {found[0].text if found else 'Nothing found.'}")

    say("\n4. Tom, another user of the same database, asks the same", "bold")
    hits, tokens = other.search(_QUESTION), other.context(_QUESTION).tokens
    say(f"   {len(hits)} hits, {len(other.facts.list())} facts, {tokens} tokens of context")

    say(
        '\nNext: wellkept remember "I take my coffee black" && wellkept context "Order me a drink"',
        "dim",
    )
    say("Or see all of it in your browser: wellkept demo --ui", "dim")

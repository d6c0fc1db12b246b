"""A temporary database with the demo's stories in it."""

from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import TemporaryDirectory

from wellkept import Grants, Memory, Settings
from wellkept._demo import coding, experience, knowledge
from wellkept._demo.history import conversations, plain_chat
from wellkept._demo.stories import Story, StoryClock

DEMO_USER = "marta"
PLAIN_CHAT_USER = "noor"


@contextmanager
def open_demo(*, every_store: bool, embedder: str | None = "auto") -> Iterator[Memory]:
    """Marta's conversations and facts, and with `every_store` all that the inspector can show."""
    clock = StoryClock()
    settings = Settings(
        background_jobs=False,
        durable=False,
        disabled_stores=frozenset(),
        summary_after_messages=10,  # so that short conversations show a summary too
    )
    with (
        TemporaryDirectory(prefix="wellkept-demo-") as folder,
        Memory(f"{folder}/demo.db", embedder=embedder, settings=settings, clock=clock) as memory,
    ):
        others = _all_stores(memory) if every_store else [plain_chat(memory.user(PLAIN_CHAT_USER))]
        clock.play(conversations(memory.user(DEMO_USER)), *others)
        yield memory


def _all_stores(memory: Memory) -> list[Story]:
    marta = memory.user(DEMO_USER)
    return [
        knowledge.world(marta),
        knowledge.entity_facts(marta),
        knowledge.notes(marta),
        knowledge.corrections(marta),
        knowledge.decisions(marta),
        knowledge.colleague(memory.user("tom", grants=Grants(write={"user", "tenant"}))),
        experience.tool_calls(marta),
        experience.habits(marta),
        experience.goals(marta),
        experience.failed_job(marta),
        coding.conversations(memory, DEMO_USER),
    ]

"""Facts, with the profile and the topics that are views of them."""

from collections.abc import Mapping
from typing import Any

from wellkept._context.sections import facts, lessons
from wellkept._kinds.declaration import Display, MemoryKind
from wellkept._kinds.routes import RouteGroup
from wellkept._stores.adapted.mem0 import MEM0
from wellkept._stores.facts.fact import FACT
from wellkept._stores.facts.profile import Profile, UserProfile
from wellkept._stores.facts.store import Facts
from wellkept._stores.facts.topics import Topics
from wellkept._stores.links import LINK
from wellkept._tools import facts as tools

_facts = RouteGroup("Facts", Facts)
_topics = RouteGroup("Facts", Topics)
_profile = RouteGroup("Facts", Profile)


def update_profile(store: Profile, fields: Mapping[str, Any]) -> UserProfile:
    """Set name, role, company, timezone, language or any other field. `null` clears one."""
    return store.update(**fields)


FACTS = MemoryKind(
    name="facts",
    store=Facts,
    records=[FACT, LINK, MEM0],
    sections=[facts.FACTS, facts.TOPICS, lessons.RELATED],
    tools=[
        tools.memory_search,
        tools.memory_get_category,
        tools.memory_get_recent,
        tools.memory_get_all_topics,
        tools.memory_remember,
        tools.memory_forget,
    ],
    routes=[
        _facts("GET /facts", Facts.list),
        _facts("GET /facts/recent", Facts.recent),
        _facts("GET /facts/history", Facts.history),
        _facts("GET /facts/{id}", Facts.get),
        _facts("PATCH /facts/{id}", Facts.update),
        _facts("POST /facts/{id}/correct", Facts.correct),
        _facts("POST /facts/{id}/retract", Facts.retract),
        _topics("GET /topics", Topics.list),
        _topics("GET /topics/{name}", Topics.get),
        _profile("GET /profile", Profile.get),
        _profile("PATCH /profile", update_profile, keeps_answer=False),
        _profile("GET /profile/{field}/history", Profile.history),
    ],
    display={
        FACT: Display(
            "sticky-note",
            "green",
            also_forgotten=(
                "If it names a message as its source, those words are hidden from search too. "
                "Any other message that says the same can still be recalled."
            ),
            retract_path="/facts/{id}/retract",
        ),
        MEM0: Display(name="mem0 memory", plural="mem0 memories"),
    },
)

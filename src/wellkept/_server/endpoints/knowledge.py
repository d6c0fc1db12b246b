"""Facts, entities, the graph, files, learnings, corrections and decisions."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from wellkept import Scope
from wellkept._server.endpoint import Group
from wellkept._stores.corrections import Corrections
from wellkept._stores.decisions import Decisions
from wellkept._stores.entities import Entities
from wellkept._stores.facts.profile import Profile, UserProfile
from wellkept._stores.facts.store import Facts
from wellkept._stores.facts.topics import Topics
from wellkept._stores.files import Files
from wellkept._stores.graph import Graph
from wellkept._stores.learnings.store import Learnings

scope = Group("Facts", lambda caller: caller.scope)
facts = Group("Facts", lambda caller: caller.scope.facts)
topics = Group("Facts", lambda caller: caller.scope.topics)
profile = Group("Facts", lambda caller: caller.scope.profile)
entities = Group("Entities", lambda caller: caller.scope.entities)
graph = Group("Graph", lambda caller: caller.scope.graph)
files = Group("Files", lambda caller: caller.scope.files)
learnings = Group("Learnings", lambda caller: caller.scope.learnings)
decisions = Group("Decisions", lambda caller: caller.scope.decisions)
corrections = Group("Corrections", lambda caller: caller.scope.corrections)
for_agent = Group("Corrections", lambda caller, name: replace(caller, agent=name).scope.corrections)


def update_profile(store: Profile, fields: Mapping[str, Any]) -> UserProfile:
    """Set name, role, company, timezone, language or any other field. `null` clears one."""
    return store.update(**fields)


ENDPOINTS = (
    scope("POST /facts", Scope.remember),
    facts("GET /facts", Facts.list),
    facts("GET /facts/recent", Facts.recent),
    facts("GET /facts/history", Facts.history),
    facts("GET /facts/{id}", Facts.get),
    facts("PATCH /facts/{id}", Facts.update),
    facts("POST /facts/{id}/correct", Facts.correct),
    facts("POST /facts/{id}/retract", Facts.retract),
    topics("GET /topics", Topics.list),
    topics("GET /topics/{name}", Topics.get),
    profile("GET /profile", Profile.get),
    profile("PATCH /profile", update_profile, keeps_answer=False),
    profile("GET /profile/{field}/history", Profile.history),
    entities("POST /entities", Entities.upsert),
    entities("GET /entities", Entities.list),
    entities("POST /search/entities", Entities.search, reads=True),
    entities("GET /entities/{entity}", Entities.get),
    entities("DELETE /entities/{entity}/aliases/{alias}", Entities.remove_alias),
    entities("POST /entities/{entity}/facts", Entities.add_fact),
    entities("GET /entities/{entity}/facts", Entities.facts),
    entities("POST /entity-facts/{id}/retract", Entities.retract_fact),
    graph("GET /graph", Graph.snapshot),
    graph("POST /graph/edges", Graph.add),
    graph("GET /graph/edges", Graph.query),
    graph("GET /graph/edges/{id}", Graph.get),
    graph("POST /graph/edges/{id}/retract", Graph.retract),
    graph("POST /graph/traverse", Graph.traverse, reads=True),
    graph("POST /graph/path", Graph.path, reads=True),
    files("GET /files", Files.list),
    files("PUT /files", Files.write),
    files("DELETE /files", Files.delete),
    files("GET /files/content", Files.read),
    files("GET /files/versions", Files.versions),
    files("POST /files/rename", Files.rename),
    files("GET /files/{id}", Files.get),
    learnings("POST /learnings", Learnings.save),
    learnings("GET /learnings", Learnings.list),
    learnings("POST /search/learnings", Learnings.search, reads=True),
    learnings("GET /learnings/{id}", Learnings.get),
    learnings("POST /learnings/{id}/retire", Learnings.retire),
    corrections("POST /corrections", Corrections.record),
    for_agent("POST /agents/{name}/corrections", Corrections.record),
    corrections("GET /corrections", Corrections.list),
    corrections("POST /search/corrections", Corrections.recall, reads=True),
    corrections("GET /corrections/counts", Corrections.counts),
    corrections("GET /corrections/regression-cases", Corrections.regression_cases),
    corrections("GET /corrections/{id}", Corrections.get),
    decisions("POST /decisions", Decisions.log),
    decisions("GET /decisions", Decisions.list),
    decisions("POST /search/decisions", Decisions.search, reads=True),
    decisions("GET /decisions/{id}", Decisions.get),
    decisions("POST /decisions/{id}/outcomes", Decisions.record_outcome),
)

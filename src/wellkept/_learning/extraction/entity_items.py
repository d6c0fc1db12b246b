"""Storing the entities and edges of a reply."""

from wellkept._language import changes, cues
from wellkept._language.meaning import meaning
from wellkept._language.text import fold, words
from wellkept._learning.extraction.items import NAME_CHARS, TEXT_CHARS, USER_ENTITY, Dropped, Item
from wellkept._learning.extraction.reply_writer import ReplyWriter
from wellkept._learning.extraction.speaker_rights import require_own_name, require_user
from wellkept._stores.entities.writing import add_entity_fact, upsert_entity
from wellkept._stores.graph.edge import add_edge


def keep_entity(reply: ReplyWriter, item: Item) -> None:
    name = item.required("name", NAME_CHARS)
    named = reply.checks.entity(item, name)
    if cues.MEANS_THE_USER.fullmatch(name):
        require_user(named, "describe the user")
        name = USER_ENTITY
    kind = item.optional("type")
    since = reply.said_at(named)
    upsert_entity(reply.writer, name, type=kind, sources=named.sources, since=since)
    fact = item.optional("fact", TEXT_CHARS)
    if fact and set(meaning(fact)) - set(meaning(f"{name} {kind}")):
        fact = fact.removeprefix(f"{name} ")
        try:
            evidence = reply.checks.entity_fact(item, name, fact)
            require_own_name(name, evidence)
        except Dropped as dropped:
            why = f"The entity is kept, but not its fact. {dropped.why}"
            raise Dropped(dropped.reason, why) from None
        fact = changes.with_absolute_dates(fact, evidence.said.at.date())
        at = reply.start(evidence)
        add_entity_fact(reply.writer, name, fact, valid_from=at, sources=evidence.sources)


def keep_edge(reply: ReplyWriter, item: Item) -> None:
    if not reply.access.runtime.enabled("entities"):
        raise Dropped("disabled", "The store 'entities' is switched off.")
    relation = item.required("relation", NAME_CHARS)
    ends = [item.required(end, NAME_CHARS) for end in ("source", "target")]
    source, target = (USER_ENTITY if cues.MEANS_THE_USER.fullmatch(end) else end for end in ends)
    verb = relation.replace("_", " ")
    names = {source, target} - {USER_ENTITY}
    # "Uses" and "owns" are relations, but give the strict checks no word to compare.
    read = words if reply.checks.follows_the_model else meaning
    if fold(source) == fold(target) or not set(read(verb)) - set(read(" ".join(names))):
        raise Dropped("malformed", "It needs two different ends, and a relation between them.")
    evidence = reply.checks.edge(item, source, verb, target)
    require_own_name(source, evidence)
    if target == USER_ENTITY:
        require_user(evidence, "describe the user")
    edges = [record for record in reply.known if record.kind == "edge"]
    were_open = [*filter(None, map(reply.still_open, edges))]
    add_edge(
        reply.writer,
        reply.access.settings,
        source,
        relation,
        target,
        valid_from=reply.start(evidence),
        single_valued=None if evidence.said.role == "user" else False,  # or it could close one
        sources=evidence.sources,
    )
    reply.closed += [edge for edge in were_open if not reply.still_open(edge)]

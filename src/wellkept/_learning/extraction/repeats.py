"""Keeping the records and sentences that say one thing together, so that they also end together."""

from collections.abc import Sequence

from wellkept._core import labels
from wellkept._core.payloads import replace
from wellkept._core.records import Record
from wellkept._language.clauses import Utterance, clauses_of
from wellkept._language.coverage import includes, without_asides
from wellkept._language.sameness import same_statement
from wellkept._runtime.writer import Writer
from wellkept._stores.facts.fact import FACT, fact_fields
from wellkept._stores.learned import claim_of, is_learned, repeats
from wellkept._stores.sources import sources_of
from wellkept._stores.timeline import close


def tie_repeated_words(writer: Writer, said: Sequence[Utterance], fact_ids: Sequence[str]) -> None:
    """Models skip what is known already. A sentence that says a fact again is still its source."""
    own = [utterance for utterance in said if utterance.role == "user"]
    clauses = [clause for some in clauses_of(own) for clause in some if not clause.conditional]
    for fact in filter(is_learned, writer.find("fact", ids=fact_ids) if clauses else ()):
        payload = FACT.read(fact)
        found = {
            clause.said.id: clause.said.text[slice(*clause.sentence)]
            for clause in clauses
            if clause.said.id not in payload.sources
            and fact.holds_at(clause.said.at)
            and same_statement(without_asides(clause.text), fact.text)
        }
        if found:
            payload = replace(payload, sources=payload.sources | found)
            writer.update(fact, **fact_fields(fact.text, fact.key, payload))


def close_twins(writer: Writer, closed: Record, stated: Sequence[Record]) -> list[Record]:
    """Close what says the same in another form, such as the edge from a fact's sentence.

    `stated` are the facts of the same reply, which may say it anew. Returns what was closed.
    """
    at, origins = closed.valid_to, sources_of(closed).keys()
    if at is None or not origins:
        return []
    others = writer.find(None, label=[*map(labels.derived_from, origins)], valid_at=at)
    return [
        close(writer, other, at)
        for other in others
        if other.kind != "learning"
        and is_learned(other)
        and sources_of(other).keys() <= origins
        and (repeats(other, closed) or repeats(closed, other))
        and not any(includes(claim_of(fact), claim_of(other)) for fact in stated)
    ]

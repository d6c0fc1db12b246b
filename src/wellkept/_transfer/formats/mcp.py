"""The knowledge graph of the MCP reference memory server."""

from collections.abc import Iterator

from wellkept._transfer.fields import Fields, as_text, plain_word
from wellkept._transfer.items import FileReading, Item, NamedEntity, Relation


def matches(fields: Fields) -> bool:
    kind = plain_word(str(fields.get("type")))
    # A variant of the server marks its files with a first line of the type `_aim`.
    return (
        kind in ("entity", "relation", "_aim") or "entityType" in fields or "relationType" in fields
    )


def read(fields: Fields, place: str, reading: FileReading) -> Iterator[Item]:
    kind = fields.word("type") or ("relation" if "relationType" in fields else "entity")
    if kind == "entity":
        texts = (as_text(value, "observations").strip() for value in fields.list("observations"))
        yield NamedEntity(
            place=place,
            name=fields.required("name"),
            type=fields.name("entityType"),
            observations=list(filter(None, texts)),
        )
    elif kind == "relation":
        source, relation, target = map(fields.required, ("from", "relationType", "to"))
        yield Relation(place=place, source=source, relation=relation, target=target)
    else:
        reading.skip("lines that are neither an entity nor a relation")

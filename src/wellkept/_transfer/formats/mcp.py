"""The knowledge graph of the MCP reference memory server."""

from collections.abc import Iterator

from wellkept._transfer.fields import Fields, plain_word
from wellkept._transfer.items import FileReading, Item, NamedEntity, Relation
from wellkept._transfer.json_stream import Element


def matches(fields: Fields) -> bool:
    kind = plain_word(str(fields.get("type")))
    # A variant of the server marks its files with a first line of the type `_aim`.
    return (
        kind in ("entity", "relation", "_aim") or "entityType" in fields or "relationType" in fields
    )


def read(fields: Fields, element: Element, reading: FileReading) -> Iterator[Item]:
    kind = fields.word("type") or ("relation" if "relationType" in fields else "entity")
    if kind == "entity":
        texts = (Fields({"observations": value}) for value in fields.list("observations"))
        yield NamedEntity(
            place=element.place,
            name=fields.required("name"),
            type=fields.name("entityType"),
            observations=list(filter(None, (text.name("observations") for text in texts))),
        )
    elif kind == "relation":
        source, relation, target = map(fields.required, ("from", "relationType", "to"))
        yield Relation(place=element.place, source=source, relation=relation, target=target)
    else:
        reading.skip("lines that are neither an entity nor a relation")

"""The JSON schema of a reply, as a hosted API takes it."""

from typing import Any


def without_list_bounds(schema: Any) -> Any:
    """Only local models need `maxItems`. Anthropic refuses it, and each new schema is compiled."""
    if isinstance(schema, list):
        return [*map(without_list_bounds, schema)]
    if not isinstance(schema, dict):
        return schema
    return {
        key: without_list_bounds(value)
        for key, value in schema.items()
        if not (key == "maxItems" and isinstance(value, int))
    }

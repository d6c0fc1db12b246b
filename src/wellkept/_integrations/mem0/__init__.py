"""The parts of the mem0 adapter. How a memory lies in a record is in `_stores.adapted.mem0`."""

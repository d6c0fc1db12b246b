"""The sections of a context. Each is registered by its kind, in `_kinds`."""

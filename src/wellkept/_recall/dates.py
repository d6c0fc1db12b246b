from wellkept._language.dates import (
    absolute_mentions,
    is_relative,
    relative_mentions,
    resolve_relative,
)

__all__ = ["absolute_mentions", "is_relative", "relative_mentions", "resolve_relative"]

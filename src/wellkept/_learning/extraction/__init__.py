"""Learning from conversation: a model proposes items, and those that the user said are kept."""

from wellkept._learning.extraction.store import (
    Extraction,
    ExtractionStatus,
    extraction_status,
    request_extraction,
    run_extraction,
)

__all__ = [
    "Extraction",
    "ExtractionStatus",
    "extraction_status",
    "request_extraction",
    "run_extraction",
]

"""Whether the database is in a language that its embedder knows."""

import re
from collections.abc import Iterator

import numpy as np

from wellkept._core.records import Record
from wellkept._doctor.embedder import CHECK
from wellkept._doctor.findings import Finding
from wellkept._embedders.files import LOCAL
from wellkept._embedders.sentence_transformers import MULTILINGUAL
from wellkept._language.english import is_english
from wellkept._language.text import term_hash, terms
from wellkept._recall.lexicon import lexicon
from wellkept._recall.request import FILE, FILE_PASSAGE
from wellkept._storage.contract import Backend, Tables
from wellkept._storage.query import Filters, Query
from wellkept._stores.sessions.stored import MESSAGE
from wellkept.errors import DamagedDatabase

# Of any other model we cannot tell.
_ENGLISH_ONLY = re.compile(
    rf"\A{LOCAL}\Z|[:/](all|multi-qa|msmarco|paraphrase)-(MiniLM|mpnet|distil)"
    r"|[:/]e5-(small|base|large)|-en(-v[\d.]+)?\Z"
)
_KINDS = (MESSAGE.name, "fact", "learning", FILE, FILE_PASSAGE)
_SAMPLE = 600
_MOST_AUDIENCES = 100
_FEWEST_TEXTS = 3
_CHARS = 400
_LEAST_KNOWN = 1 / 3  # of its words; names and jargon are unknown in English too


def check_language(backend: Backend) -> Iterator[Finding]:
    with backend.read() as tables:
        embedder = tables.get_meta("embedder") or ""
        if not _ENGLISH_ONLY.search(embedder):
            return
        try:
            texts = [record.text[:_CHARS] for record in _sample(tables) if _is_prose(record)]
        except DamagedDatabase:  # the check of the records has reported it
            return
    foreign = sum(map(_is_foreign, texts))
    if len(texts) >= _FEWEST_TEXTS and 2 * foreign > len(texts):
        yield Finding(
            CHECK,
            "warning",
            f"Most texts are not in English ({foreign:,} of {len(texts):,} sampled), the only "
            f"language that '{embedder}' knows. They are found mainly by keywords.",
            f"For a multilingual model, run: wellkept reembed {MULTILINGUAL}",
        )


def _sample(tables: Tables) -> Iterator[Record]:
    """The newest records, of each audience and kind in proportion to their number."""
    audiences = tables.audiences.list()
    sizes = {
        (audience, kind): size
        for audience in audiences[:: len(audiences) // _MOST_AUDIENCES + 1]
        for kind, size in tables.records.tally(Query([audience], {"kind": _KINDS}), "kind").items()
    }
    total = sum(sizes.values())
    for (audience, kind), size in sizes.items():
        filters: Filters = {"kind": kind, "descending": True, "limit": _SAMPLE * size // total}
        yield from tables.records.find(Query([audience], filters))


def _is_prose(record: Record) -> bool:
    is_tools = record.kind == MESSAGE.name and MESSAGE.read(record).role == "tool"
    return record.searchable and not is_tools and any(map(str.isalpha, record.text[:_CHARS]))


def _is_foreign(text: str) -> bool:
    hashes = np.array([term_hash(term) for term in terms(text) if term.isalpha()], np.uint64)
    is_unknown = len(hashes) > 2 and lexicon().look_up(hashes).known.mean() < _LEAST_KNOWN
    return bool(is_unknown) or not is_english(text)

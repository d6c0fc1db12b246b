"""A long file is indexed by its passages. A search answers with the file."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from wellkept._core.records import Audience, Record
from wellkept._recall.arrays import Ints, Mask
from wellkept._recall.features import Features
from wellkept._recall.request import FILE, FILE_PASSAGE, Ranked
from wellkept._recall.working_set import WorkingSet


def are_passages(sets: Sequence[WorkingSet], features: Features) -> Mask:
    found = np.zeros(len(features.row), np.bool_)
    for place, working_set in enumerate(sets):
        if working_set.file_passages:
            here = features.set_index == place
            kinds = working_set.columns.kind.take(features.row[here])
            found[here] = kinds == working_set.kinds[FILE_PASSAGE]
    return found


def best_of_each_file(
    order: Ints, sets: Sequence[WorkingSet], features: Features, is_passage: Mask
) -> Ints:
    kept, seen = np.ones(len(order), np.bool_), set()
    for place in is_passage.take(order).nonzero()[0].tolist():
        source, row = features.set_index[order[place]], features.row[order[place]]
        file = source, sets[source].columns.parent[row]
        kept[place] = file not in seen
        seen.add(file)
    return order[kept]


def as_part_of_file(passage: Record) -> Record:
    """It has its file's id, so that forgetting the file takes its lines out of stored contexts."""
    return replace(passage, id=str(passage.parent), kind=FILE)


def as_whole_file(hit: Ranked, files: Mapping[tuple[Audience, str], Record]) -> Ranked | None:
    file = files.get((hit.record.audience, str(hit.record.parent)))
    return replace(hit, record=file, span=None, passage=hit.record) if file else None

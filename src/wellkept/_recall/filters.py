"""Which rows of a working set a request may see."""

import numpy as np

from wellkept._core.clock import to_micros
from wellkept._recall.analysis import label_hash
from wellkept._recall.arrays import Mask
from wellkept._recall.request import Request
from wellkept._recall.working_set import WorkingSet


def existing_rows(working_set: WorkingSet, request: Request) -> Mask:
    """Only these count in statistics, or lend their words to a neighbour."""
    columns, rows, now = working_set.columns, slice(working_set.size), to_micros(request.now)
    if now < working_set.first_expiry:
        return columns.alive[rows]
    return columns.alive[rows] & (columns.expires_at[rows] > now)


def allowed_rows(working_set: WorkingSet, request: Request, existing: Mask) -> Mask:
    columns, rows = working_set.columns, slice(working_set.size)
    valid_from, kind = columns.valid_from[rows], columns.kind[rows]
    moment = to_micros(request.as_of or request.now)
    allowed = existing.copy()
    if request.validity == "ended":
        allowed &= columns.valid_to[rows] <= moment
    elif request.validity == "upcoming":
        allowed &= (valid_from > moment) & (columns.valid_to[rows] != valid_from)
    elif request.validity == "holding":
        if request.as_of:
            allowed &= valid_from <= moment
        elif working_set.last_start_of_note > moment:
            allowed &= (valid_from <= moment) | (kind == 0)  # a sender's clock may run ahead
        if working_set.first_end <= moment:
            allowed &= columns.valid_to[rows] > moment
    for name, code in working_set.kinds.items():
        if not request.wants(name):
            allowed &= kind != code
    if request.session is not None:
        allowed &= columns.parent[rows] == working_set.parents.get(request.session, -1)
    if request.since:
        allowed &= valid_from >= to_micros(request.since)
    if request.until:
        allowed &= valid_from <= to_micros(request.until)
    if request.labels:
        hashes = np.array(list({label_hash(label) for label in request.labels}), np.uint64)
        labelled = working_set.postings.find(hashes).row
        allowed &= np.bincount(labelled, minlength=working_set.size) == len(hashes)
    if working_set.unranked:
        allowed[working_set.unranked] = False
    if request.exclude_ids:
        allowed[[working_set.row_of_id.get(id_, 0) for id_ in request.exclude_ids]] = False
    return allowed

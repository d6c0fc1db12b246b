"""Compares the days that a question names with those of records."""

from collections.abc import Sequence
from datetime import date

import numpy as np

from wellkept._language.dates import Mention
from wellkept._recall.analysis import day_number
from wellkept._recall.arrays import Ints

FAR = 10**6


def days_apart(mentions: Sequence[Mention], first: Ints, last: Ints) -> Ints:
    """Return how far each span of days lies from the nearest period mentioned; 0 if they meet."""
    apart = np.full(len(first), FAR)
    for _, period, any_year in mentions:
        start, end = day_number(period.first), day_number(period.last)
        if any_year:
            # Each span is compared with the period in whichever year is nearest to it.
            years = np.rint((first - (start + end) / 2) / 365.2425).astype(np.int64)
            month = np.datetime64(date(period.first.year, period.first.month, 1), "M")
            starts = (month + 12 * years).astype("M8[D]").astype(np.int64) + period.first.day - 1
            gap = np.maximum(starts - last, first - starts - (end - start))
        else:
            gap = np.maximum(start - last, first - end)
        apart = np.minimum(apart, gap)
    return np.asarray(np.maximum(apart, 0))

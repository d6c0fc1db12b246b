"""The demo's invented events, played in order so that each record gets its event's time."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from heapq import merge

# It yields how many days ago its next event is, and then makes that event happen.
Story = Iterator[float]
MINUTE = 1 / (24 * 60)


class StoryClock:
    """The real time, except while stories are played."""

    def __init__(self) -> None:
        self._behind = timedelta()

    def __call__(self) -> datetime:
        return datetime.now(UTC) - self._behind

    def play(self, *stories: Story) -> None:
        # `merge` resumes a story only after it has given out that story's time.
        for days_ago in merge(*stories, reverse=True):
            self._behind = timedelta(days=days_ago)
        self._behind = timedelta()

"""A tree of messages, of which one branch counts."""

from collections.abc import Mapping
from datetime import datetime
from itertools import pairwise

from wellkept._core import checks
from wellkept._transfer.formats import reasons
from wellkept._transfer.items import FileReading


def branch(
    parents: Mapping[str, str | None], times: Mapping[str, datetime | None], leaf: str | None
) -> list[str]:
    """The ids from the root down to `leaf`, or else to the newest. A cycle or gap ends the walk."""
    leaf = leaf if leaf in parents else _newest_leaf(parents, times)
    walked: dict[str, None] = {}
    while leaf is not None and leaf in parents and leaf not in walked:
        walked[leaf] = None
        leaf = parents[leaf]
    return list(reversed(walked))


def kept_branch(
    parents: dict[str, str | None],
    times: Mapping[str, datetime | None],
    leaf: str | None,
    reading: FileReading,
) -> list[str]:
    """The branch of a tree that may have gaps. The other messages are reported as skipped."""
    bridge_gaps(parents)
    path = branch(parents, times, leaf)
    reading.skip(reasons.OTHER_BRANCH, len(times) - len(path))
    return path


def bridge_gaps(parents: dict[str, str | None]) -> None:
    """A message whose parent is missing follows the one before it in the file.

    So do all of them if none names a parent.
    """
    is_list = not any(parent in parents for parent in parents.values())
    for before, key in pairwise(list(parents)):
        parent = parents[key]
        is_root = not parent or parent.startswith("00000000-")
        if parent not in parents and (is_list or not is_root):
            parents[key] = before


def _newest_leaf(
    parents: Mapping[str, str | None], times: Mapping[str, datetime | None]
) -> str | None:
    """Of equals, the last in the file. A leaf without a time has that of its branch."""
    ages = {node: checks.aware(at).timestamp() for node, at in times.items() if at}

    def age(leaf: str) -> float:
        undated: set[str] = set()
        node: str | None = leaf
        while node is not None and node in parents and node not in ages and node not in undated:
            undated.add(node)
            node = parents[node]
        ages.update(dict.fromkeys(undated, ages.get(node or "", float("-inf"))))
        return ages[leaf]

    inner = set(parents.values())
    leaves = [node for node in parents if node not in inner] or list(parents)
    return max(reversed(leaves), key=age, default=None)

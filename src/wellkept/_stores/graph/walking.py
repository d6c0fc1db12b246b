"""Walking the graph. Each step is one indexed look-up of the edges at the frontier."""

from collections.abc import Iterator, Sequence
from copy import copy
from typing import get_args

from wellkept._core import checks
from wellkept._core.batches import batches
from wellkept._core.records import Record
from wellkept._runtime.access import Access
from wellkept._storage.query import Filters
from wellkept._stores.entities.finding import resolve
from wellkept._stores.graph.edge import Direction, end_labels, ends, relation_name
from wellkept._stores.timeline import time_asked
from wellkept.errors import LimitExceeded

_EDGES_PER_ENTITY = 10
_FRONTIER_PART = 400  # entities in one look-up
_OPPOSITE: dict[Direction, Direction] = {"out": "in", "in": "out", "both": "both"}


class Walk:
    """Breadth first. It holds at most `limit` entities, and reads ten edges for each of those."""

    def __init__(
        self,
        access: Access,
        direction: object,
        relation: object,
        as_of: object,
        limit: object = None,
    ) -> None:
        self.access = access
        self.direction: Direction = checks.choice(direction, "direction", get_args(Direction))
        self.filters = Filters(valid_at=time_asked(access, as_of))
        self.filters |= relation_filter(access, relation)
        limit = access.settings.graph_most_nodes if limit is None else limit
        self.limit = checks.count(limit, "limit", least=1)

    def start(self, entity_id: str) -> "Walk":
        self.depths, self.frontier = {entity_id: 0}, [entity_id]
        self.edges: dict[str, Record] = {}
        self._reached_by: dict[str, Record] = {}
        self.truncated = False
        return self

    def step(self) -> None:
        frontier, self.frontier = self.frontier, []
        depth = self.depths[frontier[0]] + 1
        for edge in self._edges_at(frontier):
            new = [end for end in ends(edge) if end not in self.depths]
            if new and len(self.depths) >= self.limit:
                self.truncated = True
                continue
            self.edges[edge.id] = edge
            for entity_id in new:
                self.depths[entity_id], self._reached_by[entity_id] = depth, edge
                self.frontier.append(entity_id)

    def way_back(self, entity_id: str) -> list[Record]:
        """The edges from an entity that was reached to the start."""
        way = []
        while edge := self._reached_by.get(entity_id):
            way.append(edge)
            entity_id = next(end for end in ends(edge) if end != entity_id)
        return way

    def _edges_at(self, frontier: Sequence[str]) -> Iterator[Record]:
        for part in batches(frontier, _FRONTIER_PART):
            room = self.limit * _EDGES_PER_ENTITY
            wanted = end_labels(part, self.direction)
            filters: Filters = {**self.filters, "label": wanted, "limit": room + 1}
            found = self.access.find("edge", "user", **filters)
            self.truncated |= len(found) > room
            yield from found[:room]


def relation_filter(access: Access, relation: object) -> Filters:
    if relation is None:
        return {}
    return {"state": relation_name(access.check.id(relation, "relation"))}


def neighbourhood(walk: Walk, entity: object, depth: object) -> Walk:
    steps = checks.count(walk.access.settings.graph_depth if depth is None else depth, "depth")
    walk.start(resolve(walk.access, entity).id)
    for _ in range(steps):
        if not walk.frontier or walk.truncated:
            break
        walk.step()
    return walk


def shortest_path(walk: Walk, source: str, target: str, max_depth: int) -> list[Record] | None:
    """Search from both ends, always from the one with less ahead of it."""
    ahead = walk.start(source)
    back = copy(walk).start(target)
    back.direction = _OPPOSITE[walk.direction]
    for steps in range(max_depth + 1):
        if met := [entity for entity in ahead.depths if entity in back.depths]:
            middle = min(met, key=lambda entity: ahead.depths[entity] + back.depths[entity])
            return [*reversed(ahead.way_back(middle)), *back.way_back(middle)]
        open_sides = [side for side in (ahead, back) if not side.truncated]
        if any(not side.frontier for side in open_sides):
            return None
        if steps == max_depth or not open_sides:
            break
        min(open_sides, key=lambda side: len(side.frontier)).step()
    if ahead.truncated or back.truncated:
        raise LimitExceeded(
            f"No path was found among {walk.limit:,} entities from each end (graph_most_nodes). "
            "Name a relation or a direction, or raise the setting."
        )
    return None

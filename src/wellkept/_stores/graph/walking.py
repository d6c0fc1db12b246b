"""Walking the graph. Each step is one indexed look-up of the edges at the frontier."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import get_args

from wellkept._core import checks
from wellkept._core.records import Record
from wellkept._runtime.access import Access
from wellkept._storage.query import Filters
from wellkept._stores.entities.finding import resolve
from wellkept._stores.graph.edge import Direction, end_labels, ends, relation_name
from wellkept._stores.timeline import holding
from wellkept.errors import LimitExceeded

_EDGES_PER_ENTITY = 10
_FRONTIER_PART = 400  # entities in one look-up
_OPPOSITE: dict[Direction, Direction] = {"out": "in", "in": "out", "both": "both"}


@dataclass(slots=True, kw_only=True)
class Walk:
    """Breadth first. It holds at most `most` entities, and reads ten edges for each of those."""

    access: Access
    direction: Direction
    filters: Filters
    most: int
    depths: dict[str, int] = field(init=False)
    edges: dict[str, Record] = field(init=False)
    truncated: bool = field(init=False)
    frontier: list[str] = field(init=False)
    _reached_by: dict[str, Record] = field(init=False)

    def start(self, entity_id: str) -> "Walk":
        self.depths, self.frontier = {entity_id: 0}, [entity_id]
        self.edges, self._reached_by, self.truncated = {}, {}, False
        return self

    def step(self) -> None:
        frontier, self.frontier = self.frontier, []
        depth = self.depths[frontier[0]] + 1
        for edge in self._edges_at(frontier):
            new = [one for one in ends(edge) if one not in self.depths]
            if new and len(self.depths) >= self.most:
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
            entity_id = next(one for one in ends(edge) if one != entity_id)
        return way

    def _edges_at(self, frontier: Sequence[str]) -> Iterator[Record]:
        for first in range(0, len(frontier), _FRONTIER_PART):
            room = self.most * _EDGES_PER_ENTITY
            wanted = end_labels(frontier[first : first + _FRONTIER_PART], self.direction)
            filters: Filters = {**self.filters, "label": wanted, "limit": room + 1}
            found = self.access.find("edge", "user", **filters)
            self.truncated |= len(found) > room
            yield from found[:room]


def relation_filter(access: Access, relation: object) -> Filters:
    if relation is None:
        return {}
    return {"state": relation_name(access.check.id(relation, "relation"))}


def new_walk(
    access: Access, direction: object, relation: object, as_of: object, limit: object = None
) -> Walk:
    most = access.settings.graph_most_nodes if limit is None else limit
    return Walk(
        access=access,
        direction=checks.choice(direction, "direction", get_args(Direction)),
        filters=holding(access, as_of) | relation_filter(access, relation),
        most=checks.count(most, "limit", least=1),
    )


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
    back = replace(walk, direction=_OPPOSITE[walk.direction]).start(target)
    for steps in range(max_depth + 1):
        if met := [one for one in ahead.depths if one in back.depths]:
            middle = min(met, key=lambda one: ahead.depths[one] + back.depths[one])
            return [*reversed(ahead.way_back(middle)), *back.way_back(middle)]
        open_sides = [one for one in (ahead, back) if not one.truncated]
        if any(not one.frontier for one in open_sides):
            return None
        if steps == max_depth or not open_sides:
            break
        min(open_sides, key=lambda one: len(one.frontier)).step()
    if ahead.truncated or back.truncated:
        raise LimitExceeded(
            f"No path was found among {walk.most:,} entities from each end (graph_most_nodes). "
            "Name a relation or a direction, or raise the setting."
        )
    return None

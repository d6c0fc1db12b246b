import random
from itertools import pairwise, permutations

import pytest

from tests.helpers import day, records_found, texts, together, user
from wellkept import Grants
from wellkept._runtime.access import access_of
from wellkept._stores.graph.edge import add_edge
from wellkept.errors import (
    Conflict,
    InvalidInput,
    LimitExceeded,
    NotFound,
    PermissionDenied,
    StoreDisabled,
)


def targets(edges):
    return [edge.target for edge in edges]


def reached(subgraph):
    return {entity.name: subgraph.depths[entity.id] for entity in subgraph.entities}


def chain(scope, *names):
    return [scope.graph.add(name, "knows", other) for name, other in pairwise(names)]


def test_edges_join_the_same_entities(alice):
    acme = alice.entities.upsert("Acme Corp", aliases=["Acme"])
    edge = alice.graph.add("Ann", "Works at", "acme", properties={"role": "chemist"})
    assert (edge.relation, edge.target, edge.target_id) == ("works_at", "Acme Corp", acme.id)
    assert alice.graph.get(edge.id) == edge
    assert alice.entities.get("ann").id == edge.source_id
    assert texts(alice.search("chemist")) == ["Ann works at Acme Corp (role: chemist)"]


def test_only_a_single_valued_relation_closes_its_predecessor(alice):
    for relation in ("works_at", "knows"):
        alice.graph.add("Ann", relation, "Acme", valid_from=day(1))
        alice.graph.add("Ann", relation, "Globex", valid_from=day(9))
    alice.graph.add("Bo", "works_at", "Acme")
    assert targets(alice.graph.query(source="Ann", relation="works_at")) == ["Globex"]
    assert targets(alice.graph.query(relation="works_at", as_of=day(5))) == ["Acme"]
    assert targets(alice.graph.query(relation="knows")) == ["Acme", "Globex"]
    alice.graph.add("Ann", "knows", "Cy", single_valued=True)
    assert targets(alice.graph.query(relation="knows")) == ["Cy"]
    alice.graph.add("Ann", "works_at", "Initech", single_valued=False)
    assert targets(alice.graph.query(source="Ann", relation="works_at")) == ["Globex", "Initech"]


def test_valid_time_decides_in_every_order_of_arrival(alice):
    jobs = [("Acme", 2), ("Acme", 4), ("Globex", 6), ("Acme", 8)]
    for number, order in enumerate(permutations(jobs)):
        who = f"Person {number}"
        for company, since in order:
            alice.graph.add(who, "works_at", company, valid_from=day(since))
        held = [targets(alice.graph.query(source=who, as_of=day(n))) for n in (1, 3, 5, 7, 9)]
        assert held == [[], ["Acme"], ["Acme"], ["Globex"], ["Acme"]], order


def test_an_edge_may_end_and_begin_again(alice):
    first = alice.graph.add("Ann", "knows", "Bo", valid_from=day(1))
    ended = alice.graph.add("Ann", "knows", "Bo", valid_from=day(1), valid_to=day(3))
    assert (ended.id, ended.invalidated_at) == (first.id, day(3))
    longer = alice.graph.add("Ann", "knows", "Bo", valid_from=day(2), valid_to=day(4))
    assert (longer.id, longer.invalidated_at) == (first.id, day(4))
    again = alice.graph.add("Ann", "knows", "Bo", valid_from=day(6))
    assert [len(alice.graph.query(as_of=day(n))) for n in (3, 5, 7)] == [1, 0, 1]
    assert alice.graph.retract(again.id, at=day(8)).invalidated_at == day(8)
    assert (alice.graph.query(), len(alice.graph.query(history=True))) == ([], 2)
    with pytest.raises(Conflict):
        alice.graph.retract(again.id)


def test_an_end_alone_closes_the_known_edge(alice):
    edge = alice.graph.add("Ann", "knows", "Bo", valid_from=day(1))
    ended = alice.graph.add("Ann", "knows", "Bo", valid_to=day(3))
    assert (ended.id, ended.valid_from, ended.invalidated_at) == (edge.id, day(1), day(3))
    assert alice.graph.query() == []


def test_threads_leave_one_current_value(alice):
    together(8, lambda number: alice.graph.add("Ann", "works_at", f"Firm {number}"))
    together(8, lambda number: alice.graph.add("Ann", "knows", "Bo", properties={str(number): 1}))
    assert len(alice.graph.query(relation="works_at")) == 1
    assert len(alice.graph.query(relation="works_at", history=True)) == 8
    (edge,) = alice.graph.query(relation="knows", history=True)
    assert len(edge.properties) == 8


def test_query_by_either_end_and_page(alice):
    edges = chain(alice, "A", "B", "C", "B")
    assert alice.graph.query(target="b") == [edges[0], edges[2]]
    assert alice.graph.query(source="C", target="B") == [edges[2]]
    assert alice.graph.query(limit=1, offset=1) == [edges[1]]
    with pytest.raises(NotFound, match="target"):
        alice.graph.query(target="Nobody")


def test_traverse_goes_two_steps_either_way(alice):
    chain(alice, *"ABCDEFG")
    assert reached(alice.graph.traverse("D")) == {"D": 0, "C": 1, "E": 1, "B": 2, "F": 2}
    assert reached(alice.graph.traverse("D", direction="out")) == {"D": 0, "E": 1, "F": 2}
    assert reached(alice.graph.traverse("D", direction="in", depth=1)) == {"D": 0, "C": 1}
    assert reached(alice.graph.traverse("D", relation="hates")) == {"D": 0}
    assert alice.graph.traverse("D", depth=0).edges == ()


def test_traverse_is_safe_on_cycles(alice):
    edges = chain(alice, "A", "B", "C", "A", "A")
    found = alice.graph.traverse("A", depth=10**9)
    assert sorted(edge.id for edge in found.edges) == sorted(edge.id for edge in edges)
    assert (len(found.entities), found.truncated) == (3, False)


def test_traverse_and_path_obey_the_date(alice):
    alice.graph.add("Ann", "works_at", "Acme", valid_from=day(1))
    alice.graph.add("Ann", "works_at", "Globex", valid_from=day(9))
    alice.graph.add("Acme", "located_in", "Oslo", valid_from=day(1))
    assert reached(alice.graph.traverse("Ann", as_of=day(5))) == {"Ann": 0, "Acme": 1, "Oslo": 2}
    assert targets(alice.graph.path("Ann", "Oslo", as_of=day(5))) == ["Acme", "Oslo"]
    assert alice.graph.path("Ann", "Oslo") is None


def test_walks_are_bounded_and_say_so(open_memory):
    alice = open_memory(graph_most_nodes=5).user("alice")
    for hub in ("Hub", "Other hub"):
        for number in range(8):
            alice.graph.add(hub, "knows", f"{hub} {number}")
    found = alice.graph.traverse("Hub")
    assert (len(found.entities), len(found.edges), found.truncated) == (5, 4, True)
    assert not alice.graph.traverse("Hub", limit=9).truncated
    assert len(alice.graph.path("Hub 6", "Hub 7")) == 2
    alice.graph.add("Hub 7", "knows", "Other hub 7")
    with pytest.raises(LimitExceeded, match="graph_most_nodes"):
        alice.graph.path("Hub", "Other hub")


@pytest.mark.parametrize("direction", ["out", "in", "both"])
def test_paths_are_shortest_on_a_random_graph(alice, direction):
    rng, nodes = random.Random(4), [f"n{number}" for number in range(14)]
    pairs = {tuple(rng.sample(nodes, 2)) for _ in range(18)}
    for node in nodes:
        alice.entities.upsert(node)
    for name, other in sorted(pairs):
        alice.graph.add(name, "knows", other)
    reverse = {pair[::-1] for pair in pairs}
    steps = {"out": pairs, "in": reverse, "both": pairs | reverse}[direction]
    for start in nodes[:5]:
        distance = {start: 0}
        for depth in range(1, 4):
            distance = {b: depth for a, b in steps if a in distance} | distance
        assert reached(alice.graph.traverse(start, depth=3, direction=direction)) == distance
        for end in nodes:
            path = alice.graph.path(start, end, max_depth=3, direction=direction)
            assert (None if path is None else len(path)) == distance.get(end)
            here = start
            for edge in path or ():
                (there,) = {edge.source, edge.target} - {here}
                assert (here, there) in steps
                here = there
            assert path is None or here == end


def test_pages_of_a_snapshot_draw_the_graph_at_a_date(alice):
    alice.graph.add("Ann", "works_at", "Acme", valid_from=day(1))
    alice.graph.add("Ann", "works_at", "Globex", valid_from=day(9))
    alice.graph.add("Bo", "knows", "Ann", valid_from=day(2))
    alice.entities.upsert("Loner")
    drawn, edges, offset, more = {}, [], 0, True
    while more:
        page = alice.graph.snapshot(as_of=day(5), limit=2, offset=offset)
        drawn |= {entity.id: entity.name for entity in page.entities}
        edges += [(drawn[edge.source_id], drawn[edge.target_id]) for edge in page.edges]
        offset, more = offset + 2, page.truncated
    assert sorted(drawn.values()) == ["Acme", "Ann", "Bo"]
    assert edges == [("Ann", "Acme"), ("Bo", "Ann")]
    assert len(alice.graph.snapshot().entities) == 5


@pytest.mark.parametrize("who", [("bob", "default"), ("alice", "other")])
def test_graphs_are_private(memory, alice, who):
    edge, other = alice.graph.add("Ann", "works_at", "Acme"), memory.user(*who)
    other.graph.add("Ann", "works_at", "Globex")
    assert alice.graph.query() == [edge]
    assert reached(other.graph.traverse("Ann")) == {"Ann": 0, "Globex": 1}
    for call in (other.graph.get, other.graph.retract, other.forget):
        with pytest.raises(NotFound):
            call(edge.id)


def test_grants_and_switches(open_memory, memory, alice):
    alice.graph.add("Ann", "works_at", "Acme")
    with pytest.raises(PermissionDenied):
        memory.user("alice", grants=Grants(write=set())).graph.add("A", "knows", "B")
    assert memory.user("alice", grants=Grants(read={"tenant"})).graph.snapshot().edges == ()
    off = open_memory(disabled_stores={"graph"}).user("alice")
    with pytest.raises(StoreDisabled):
        off.graph.query()
    assert "works" not in off.context("Where does Ann work?").text
    assert not {"query_graph", "traverse_entity", "add_relationship"} & set(off.tools().names)


@pytest.mark.parametrize(
    "call",
    [
        lambda g: g.add("A", "", "B"),
        lambda g: g.add("A", " _ ", "B"),
        lambda g: g.add("A", "knows", None),
        lambda g: g.add("A", "knows", "B", valid_from="soon"),
        lambda g: g.add("A", "knows", "B", valid_to=day(1)),
        lambda g: g.add("A", "knows", "B", single_valued="yes"),
        lambda g: g.traverse("A", direction="up"),
        lambda g: g.traverse("A", depth=-1),
        lambda g: g.traverse("A", limit=0),
        lambda g: g.path("A", "B", max_depth=1.5),
    ],
)
def test_bad_input_changes_nothing(alice, call):
    with pytest.raises(InvalidInput):
        call(alice.graph)
    assert alice.graph.snapshot().entities == ()


def test_a_forgotten_edge_hides_its_passage_and_reopens_nothing(alice):
    alice.graph.add("Ann", "works_at", "Acme")
    (said,) = alice.session("s").add(user("Ann joined Globex. The weather is mild."))
    with access_of(alice).write() as writer:
        edge = add_edge(
            writer,
            access_of(alice).settings,
            "Ann",
            "works_at",
            "Globex",
            sources={said.id: "joined Globex"},
        )
    alice.forget(edge.id)
    assert alice.graph.query() == []
    assert texts(alice.search("joined weather")) == ["The weather is mild."]


@pytest.mark.parametrize("when", [None, day(1), day(15)])
def test_a_new_value_reads_only_its_neighbours_in_a_long_history(alice, monkeypatch, when):
    def state(value, at):
        alice.graph.add("Ann", "works_at", value, valid_from=at)
        alice.entities.add_fact("Ann", value, key="job", valid_from=at)
        alice.remember(value, key="job", valid_from=at)

    for number in range(2, 30):
        state(f"Firm {number}", day(number))
    read = records_found(monkeypatch)
    state("Another", when)
    assert len(read) <= 10

import subprocess
import sys
from datetime import timedelta
from pathlib import Path

import pytest

from tests.helpers import python, together
from wellkept import Grants
from wellkept._runtime.access import access_of
from wellkept.errors import Conflict, InvalidInput, LimitExceeded, NotFound, PermissionDenied


def step(id, *depends_on, **more):
    return {"id": id, "description": f"Do {id}", "depends_on": list(depends_on), **more}


def statuses(goal):
    return {step.id: step.status for step in goal.steps()}


def run(goal):
    done = []
    while claimed := goal.claim():
        done.append(goal.complete(claimed.id, token=claimed.token).id)
    return done


@pytest.fixture
def goal(alice):
    return alice.goals.create("Ship it", [step("a"), step("b", "a"), step("c")])


def test_every_handle_shows_the_current_state(alice, goal):
    other = alice.goals.get(goal.id)
    assert (goal.status, goal.progress, goal.next_step().id) == ("pending", 0, "a")
    goal.complete("a", {"rows": 3})
    for handle in (goal, other, alice.goals.get(goal.id)):
        assert (handle.status, handle.progress) == ("active", 1 / 3)
    assert (run(other), goal.status, goal.progress) == (["b", "c"], "completed", 1)
    assert goal.step("a").result == {"rows": 3}


@pytest.mark.parametrize(
    ("steps", "cause"),
    [
        ([step("a", "b"), step("b", "a")], "cycle"),
        ([step("a", "a")], "cycle"),
        ([step("a", children=[step("b", "a")])], "cycle"),
        ([step("a", "b", children=[step("b")])], "cycle"),
        ([step("a", "c", children=[step("b")]), step("c", "b")], "cycle"),
        ([step("a", parent="b"), step("b", parent="a")], "cycle"),
        ([step("a", "z")], "unknown step 'z'"),
        ([step("a", parent="z")], "unknown step 'z'"),
        ([step("a", children=[step("a")])], "Two steps"),
        ([step("a", children=[step("b", parent="c")]), step("c")], "different parent"),
        ([step("")], "id"),
        ([{}], "id or a description"),
        ([step("a", needs=[])], "dict of"),
        ([step("a", estimated_duration=-1)], "estimated_duration"),
        ([step("a", children="b")], "list"),
        ("a", "list"),
    ],
)
def test_a_bad_plan_is_refused_and_changes_nothing(alice, steps, cause):
    with pytest.raises(InvalidInput, match=cause):
        alice.goals.create("Bad", steps)
    assert access_of(alice).find(None) == []


def test_the_number_of_steps_is_limited(open_memory, alice):
    endless = {"description": "again"}
    endless["children"] = [endless]
    for steps in (["step"] * 10_001, [endless]):
        with pytest.raises(LimitExceeded, match="max_goal_steps"):
            alice.goals.create("Big", steps)
    full = open_memory(max_goal_steps=2).user("alice").goals.create("Full", ["a", "b"])
    with pytest.raises(LimitExceeded):
        full.add_steps(["c"])


def test_steps_follow_their_order_and_their_dependencies(alice):
    steps = [step("a", "c", order=1), step("b", order=3), step("c", order=2), "Last"]
    assert run(alice.goals.create("Ordered", steps)) == ["c", "a", "b", "4"]


def test_a_step_cannot_be_touched_before_its_dependencies_or_after_its_end(goal):
    goal.complete("c", "first")
    for name in ("b", "c"):
        for write in (goal.complete, goal.fail, goal.checkpoint):
            with pytest.raises(Conflict):
                write(name, "x")
    with pytest.raises(NotFound, match="no step 'z'"):
        goal.complete("z")
    assert statuses(goal) == {"a": "pending", "b": "pending", "c": "completed"}
    assert goal.step("c").result == "first"


def test_bad_values_change_nothing(goal):
    for write in (goal.complete, goal.checkpoint, goal.fail):
        with pytest.raises(InvalidInput):
            write("a", object())
    with pytest.raises(InvalidInput, match="lease"):
        goal.claim(lease=0)
    assert goal.status == "pending"


def test_resume_offers_the_interrupted_step_with_its_checkpoint(goal):
    first = goal.claim()
    goal.checkpoint("a", {"row": 5}, token=first.token)
    goal.resume()
    second = goal.claim()
    assert (second.id, second.checkpoint, second.attempts) == ("a", {"row": 5}, 2)
    for write in (goal.complete, goal.fail, goal.checkpoint):
        with pytest.raises(Conflict, match="claim has ended"):
            write("a", "late", token=first.token)
    assert goal.step("a").token is None
    assert goal.complete("a", token=second.token).status == "completed"


def test_a_lease_ends_unless_a_checkpoint_renews_it(alice, clock):
    goal = alice.goals.create("One", [step("a")])
    first = goal.claim(lease=timedelta(minutes=1))
    clock.advance(seconds=50)
    goal.checkpoint("a", 1, token=first.token)
    clock.advance(seconds=50)
    assert goal.claim() is None
    clock.advance(seconds=11)
    assert goal.claim().checkpoint == 1
    with pytest.raises(Conflict):
        goal.complete("a", token=first.token)


def test_a_paused_goal_offers_nothing_and_keeps_live_leases(alice, goal):
    held = goal.claim()
    goal.pause()
    goal.checkpoint("a", 1, token=held.token)
    assert (goal.status, goal.claim(), goal.next_step()) == ("paused", None, None)
    assert alice.goals.active() is None
    assert goal.resume().status == "active"
    assert goal.claim().id == "c"
    assert goal.complete("a", token=held.token).status == "completed"


@pytest.mark.parametrize("ending", ["complete", "fail"])
def test_a_finished_goal_is_not_active_and_cannot_be_resumed(alice, ending):
    goal = alice.goals.create("One", [step("a")])
    assert alice.goals.active().id == goal.id
    getattr(goal, ending)("a", "the end")
    assert (alice.goals.active(), goal.claim()) == (None, None)
    for change in (goal.resume, goal.pause):
        with pytest.raises(Conflict):
            change()


def test_a_failure_blocks_dependents_until_a_retry(goal):
    goal.add_steps([step("d", "b")])
    goal.checkpoint(goal.claim().id, "half")
    goal.fail("a", OSError("disk full"))
    assert statuses(goal) == {"a": "failed", "b": "blocked", "c": "pending", "d": "blocked"}
    assert (goal.status, goal.step("a").error) == ("active", "OSError: disk full")
    assert (run(goal), goal.status) == (["c"], "failed")
    assert goal.retry("a").status == "active"
    again = goal.step("a")
    assert (again.error, again.started_at, again.finished_at) == (None, None, None)
    assert (again.actual_duration, again.checkpoint) == (None, "half")
    assert (run(goal), goal.status) == (["a", "b", "d"], "completed")
    with pytest.raises(Conflict, match="failed step"):
        goal.retry()


def test_children_are_scheduled_and_rolled_up(alice, clock):
    inner = step("inner", children=[step("x"), step("y")])
    outer = step("outer", "first", children=[inner, step("z")], estimated_duration=90)
    goal = alice.goals.create("Tree", [step("last", "outer"), outer, step("first")])
    goal.complete(goal.claim().id)
    assert goal.claim().id == "x"
    clock.advance(seconds=60)
    goal.complete("x")
    assert (goal.progress, goal.step("outer").status) == (2 / 5, "in-progress")
    with pytest.raises(Conflict, match="children"):
        goal.complete("outer")
    assert run(goal) == ["y", "z", "last"]
    done = goal.complete("outer", "all of it")
    assert (done.status, done.children, done.result) == ("completed", ("inner", "z"), "all of it")
    assert (done.estimated_duration, round(done.actual_duration)) == (90, 60)
    assert [step.depth for step in goal.steps(offset=1, limit=3)] == [0, 1, 2]


def test_depth_is_not_limited_by_recursion(alice):
    tree = step("leaf")
    for level in range(1500):
        tree = step(f"level {level}", children=[tree])
    chain = [step(f"link {n}", f"link {n - 1}" if n else "level 1499") for n in range(1500)]
    goal = alice.goals.create("Deep", [tree, *chain])
    goal.fail(goal.claim().id, "no")
    assert [statuses(goal)[name] for name in ("level 1499", "link 1499")] == ["failed", "blocked"]
    goal.retry("level 1499")
    goal.complete("leaf")
    assert (goal.step("level 1499").status, goal.claim().id) == ("completed", "link 0")


def test_a_step_under_way_can_be_split(goal):
    held = goal.claim()
    goal.add_steps([step("a1", parent="a"), step("a2", parent="a")])
    with pytest.raises(Conflict):
        goal.complete("a", token=held.token)
    with pytest.raises(InvalidInput, match="cycle"):
        goal.add_steps([step("a3", "b", parent="a")])
    goal.complete("c")
    with pytest.raises(Conflict, match="completed"):
        goal.add_steps([step("c1", parent="c")])
    assert run(goal) == ["a1", "a2", "b"]
    with pytest.raises(Conflict, match="completed"):
        goal.add_steps(["More"])


def test_steps_added_by_another_process_are_seen(open_memory, alice):
    goal = alice.goals.create("Empty at first")
    assert (goal.status, goal.progress, goal.claim()) == ("pending", 0, None)
    open_memory().user("alice").goals.get(goal.id).add_steps([step("b", "a"), step("a")])
    assert run(goal) == ["a", "b"]


def test_the_active_goal_is_the_one_under_way_with_the_highest_priority(alice):
    urgent = alice.goals.create("Urgent", ["a", "b"], priority=5)
    plain = alice.goals.create("Plain", ["a", "b"])
    assert alice.goals.active().id == urgent.id
    plain.claim()
    assert alice.goals.active().id == plain.id
    urgent.claim()
    plain.claim()
    assert alice.goals.active().id == urgent.id


def test_queries(alice, clock):
    move = alice.goals.create("Move house", ["a"], request="find a van", tags=["home", "big"])
    clock.advance(days=2)
    alice.goals.create("File taxes", ["a"], tags=["home"])
    move.claim()

    def titles(**query):
        return [goal.title for goal in alice.goals.list(**query)]

    yesterday = clock.now - timedelta(days=1)
    assert titles() == titles(tags=["home"]) == ["Move house", "File taxes"]
    for query in ({"status": "active"}, {"query": "van"}, {"tags": ["home", "big"]}):
        assert titles(**query) == titles(until=yesterday) == ["Move house"]
    for query in ({"query": "taxes"}, {"since": yesterday}, {"offset": 1}):
        assert titles(**query) == titles(status="pending", tags="home") == ["File taxes"]
    assert [hit.id for hit in alice.search("van", kinds=["goal"])] == [move.id]
    with pytest.raises(InvalidInput, match="status"):
        titles(status="done")


def test_grants_are_kept(memory, goal):
    reader = memory.user("alice", grants=Grants(write=())).goals.get(goal.id)
    assert reader.next_step().id == "a"
    with pytest.raises(PermissionDenied):
        reader.claim()
    blind = memory.user("alice", grants=Grants(read=())).goals.create("Unseen", ["a"])
    with pytest.raises(NotFound):
        blind.claim()


def test_forget_takes_the_steps_too(alice, goal):
    goal.claim()
    alice.forget(goal.id)
    assert access_of(alice).find(None) == []
    with pytest.raises(NotFound):
        goal.complete("a")


def test_threads_never_share_a_step(alice):
    goal = alice.goals.create("Many", ["work"] * 40)
    done = [name for names in together(8, lambda _: run(goal)) for name in names]
    assert sorted(map(int, done)) == [*range(1, 41)]


WORKER = """
import sys, time
from wellkept import Memory
url, goal_id, role = sys.argv[1:]
with Memory(url, embedder=None) as memory:
    goal = memory.user("alice").goals.get(goal_id)
    print("ready", flush=True)
    sys.stdin.readline()
    while goal.status != "completed":
        step = goal.claim(lease=1 if role == "victim" else 600)
        if step is None:
            time.sleep(0.02)
            continue
        if role == "victim":
            goal.checkpoint(step.id, "half", token=step.token)
            print(step.id, flush=True)
            time.sleep(600)
        goal.complete(step.id, step.checkpoint, token=step.token)
        print(step.id, flush=True)
"""


def test_processes_compete_for_steps_and_one_is_killed(url, alice):
    names = [f"s{n}" for n in range(45)]
    goal = alice.goals.create("Crowd", [*map(step, names), step("last", *names)])
    roles = ("victim", "worker", "worker", "worker")
    victim, *workers = everyone = [
        python(WORKER, url, goal.id, role, stdin=subprocess.PIPE) for role in roles
    ]
    try:
        assert [process.stdout.readline() for process in everyone] == ["ready\n"] * 4
        print(file=victim.stdin, flush=True)
        lost = victim.stdout.readline().strip()
        for worker in workers:
            print(file=worker.stdin, flush=True)
        victim.kill()
        done = [name for process in workers for name in process.communicate(timeout=120)[0].split()]
    finally:
        for process in everyone:
            with process:
                process.kill()
    assert sorted(done) == sorted([*names, "last"])
    assert [(step.id, step.result) for step in goal.steps() if step.attempts > 1] == [
        (lost, "half")
    ]
    assert goal.status == "completed"


def test_the_example_resumes_where_it_was_killed():
    example = Path(__file__).parents[2] / "examples" / "resume_job.py"
    output = subprocess.check_output([sys.executable, example], text=True, timeout=120)
    assert output.splitlines() == [
        *(f"counted page {page}" for page in (1, 2, 3)),
        "-- killed the worker",
        "-- the goal is active, 33% done",
        *(f"counted page {page}" for page in (4, 5, 6)),
        "total: 2100 words",
        "-- the goal is completed, 100% done",
    ]


@pytest.mark.parametrize("revive", [lambda goal: goal.retry(), lambda goal: goal.add_steps(["b"])])
def test_a_pause_outlasts_a_failure(alice, revive):
    goal = alice.goals.create("Dig", [step("a")])
    goal.claim()
    goal.pause()
    goal.fail("a", "Hit a pipe")
    assert (goal.status, revive(goal).status, goal.claim()) == ("failed", "paused", None)
    goal.resume()
    goal.fail(goal.claim().id, "Hit another")
    assert goal.retry().status == "active"


def test_resuming_twice_can_keep_the_claims(alice):
    goal = alice.goals.create("Dig", [step("a")])
    claimed = goal.claim()
    goal.pause()
    assert [goal.resume(keep_claims=True).status for _ in range(2)] == ["active", "active"]
    assert goal.claim() is None
    assert goal.complete("a", token=claimed.token).status == "completed"

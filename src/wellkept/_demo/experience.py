"""What Marta's assistant did: tool calls, approaches, workflows, plans and one job that failed."""

import time
from random import Random
from typing import Any

from wellkept import Scope
from wellkept._demo.stories import Story
from wellkept._learning.extraction.progress import KIND as EXTRACTION
from wellkept._runtime.access import access_of
from wellkept._stores.goals.goal import Goal
from wellkept._stores.outcomes import Outcome

# For each tool, a query and its parameter sets, with the chance of success at first and at last.
_TOOLS: dict[str, tuple[str, list[tuple[dict[str, Any], float, float]]]] = {
    "search_docs": (
        "How do Airflow sensors time out?",
        [({"mode": "hybrid", "top_k": 8}, 0.7, 1.0), ({"mode": "keyword", "top_k": 3}, 0.6, 0.3)],
    ),
    "run_sql": (
        "Count late shipments by depot",
        [({"target": "replica"}, 0.9, 0.95), ({"target": "primary"}, 0.85, 0.15)],
    ),
    "search_flights": (
        "Find a flight to Porto",
        [({"max_stops": 0}, 0.85, 0.9), ({"max_stops": 1}, 0.35, 0.3)],
    ),
}
_OUTCOMES: dict[str, Outcome] = {"+": "success", "-": "failure"}
# An operation, an approach, what it taught, and its outcomes.
_PATTERNS = (
    ("backfill", "Load one day at a time", "Locks stay short, and little is lost", "+++++++"),
    ("backfill", "Load the whole range in one transaction", "It blocks the reports", "-+---"),
    ("import receipts", "Read the total from the last line", "Subtotals come first", "++-+++"),
    ("plan a trip", "Check the calendar before searching", None, "+++"),
    ("summarise a meeting", "Lead with the decisions", "Marta skims the rest", "+-+"),
)
_WORKFLOWS = (
    ("Book a flight for a trip", ("check_calendar", "search_flights", "hold_booking"), "++-++"),
    (
        "Find out why a report is slow",
        ("run_sql", "explain_query", "read_table_statistics"),
        "++++++",
    ),
    ("File this month's expenses", ("list_receipts", "read_receipt", "submit_claim"), "+-+"),
)
_TALK_STEPS: list[dict[str, Any]] = [
    {
        "id": "talk",
        "description": "Prepare the talk",
        "children": [
            {"id": "outline", "description": "Cut the outline to three points"},
            {"id": "slides", "description": "Make the slides", "depends_on": ["outline"]},
            {"id": "rehearse", "description": "Rehearse with a timer", "depends_on": ["slides"]},
        ],
    },
    {
        "id": "trip",
        "description": "Arrange the trip",
        "children": [
            {"id": "flights", "description": "Find direct flights to Porto"},
            {"id": "pay", "description": "Pay for the flights", "depends_on": ["flights"]},
            {"id": "claim", "description": "Claim the fare back", "depends_on": ["pay"]},
            {"id": "dog", "description": "Ask Callum to look after Biscuit"},
        ],
    },
]
_A_MONTH = 30 * 86_400


def tool_calls(scope: Scope) -> Story:
    chance = Random(7)
    for days_ago in range(90, 0, -3):
        for tool, (query, options) in reversed(_TOOLS.items()):
            for parameters, at_first, at_last in options:
                yield days_ago
                works = chance.random() < at_last + (at_first - at_last) * days_ago / 90
                scope.tool_memory.record(
                    tool,
                    parameters,
                    query=query,
                    outcome="success" if works else "failure",
                    duration=round(chance.uniform(0.2, 1.8), 2),
                )


def habits(scope: Scope) -> Story:
    for week in range(7):
        yield 60 - 8 * week
        for operation, approach, insight, results in _PATTERNS:
            if week < len(results):
                outcome = _OUTCOMES[results[week]]
                scope.patterns.record(operation, approach, outcome=outcome, insight=insight)
        for request, tools, results in _WORKFLOWS:
            if week < len(results):
                calls = [{"tool": tool, "arguments": {}, "success": True} for tool in tools]
                scope.procedures.record(request, calls, outcome=_OUTCOMES[results[week]])


def goals(scope: Scope) -> Story:
    yield 48
    chores = ["Give notice on the Leeds flat", "Book the van", "Register Biscuit with a new vet"]
    move = scope.goals.create("Move to Edinburgh", chores, tags=["home"])
    for days_ago in (47, 44, 30):
        yield days_ago
        move.complete(_claim(move))

    yield 23
    savings = ["Open a separate account", "Set up a standing order", "Watch fares from London"]
    japan = scope.goals.create("Save for three weeks in Japan", savings, tags=["money"])
    japan.complete(_claim(japan))
    yield 12
    japan.pause()

    yield 6
    talk = scope.goals.create(
        "Give the talk at Data Days",
        _TALK_STEPS,
        request="Help me get the talk and the trip ready",
        priority=1,
        tags=["work", "travel"],
    )
    yield 5.9
    talk.complete("outline", result="Three points, opening with the backfill")
    yield 2
    talk.complete("flights", result="Held under K7Q2PM")
    yield 1
    talk.fail("pay", "The card was declined: it expired last month")
    yield 0.1
    talk.checkpoint(_claim(talk), {"slides_done": 9, "of": 14})


def failed_job(scope: Scope) -> Story:
    """What a rate-limited model leaves behind. The demo has none, so the row is written here."""
    yield 0
    with access_of(scope).write("user") as writer:
        session, jobs = "trip-to-porto", writer.tables.jobs
        writer.enqueue(EXTRACTION, f"0:{session}", {"session": session, "lane": 0})
        most = access_of(scope).settings.job_attempts
        while job := jobs.claim([EXTRACTION], time.time(), time.time()):
            error = "The model's API answered 429: too many requests."
            jobs.fail(job, error, 0, give_up=job.attempts >= most)


def _claim(goal: Goal) -> str:
    step = goal.claim(lease=_A_MONTH)
    assert step is not None
    return step.id

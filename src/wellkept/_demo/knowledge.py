"""What Marta's assistant came to know: her world, its notes, and what it was told and decided."""

from wellkept import Scope
from wellkept._demo.stories import Story

_TYPES = {
    "person": ("Marta", "Inês", "Priya Nair", "Owen Hale", "Tom", "Dr Okafor", "Dr Reid", "Callum"),
    "place": ("Leeds", "Edinburgh", "Porto"),
    "organisation": ("Larkspur Freight", "Data platform team"),
    "system": ("Airflow", "Postgres", "Shipments pipeline"),
    "animal": ("Biscuit",),
    "event": ("Data Days",),
}
_EDGES = (
    (152, "Marta", "works_at", "Larkspur Freight"),
    (152, "Marta", "lives_in", "Leeds"),
    (152, "Larkspur Freight", "located_in", "Leeds"),
    (148, "Marta", "reports_to", "Owen Hale"),
    (148, "Owen Hale", "works_at", "Larkspur Freight"),
    (147, "Marta", "member_of", "Data platform team"),
    (147, "Tom", "member_of", "Data platform team"),
    (121, "Marta", "owns", "Biscuit"),
    (121, "Biscuit", "treated_by", "Dr Okafor"),
    (104, "Data platform team", "runs", "Shipments pipeline"),
    (104, "Shipments pipeline", "scheduled_by", "Airflow"),
    (104, "Shipments pipeline", "writes_to", "Postgres"),
    (66, "Inês", "sister_of", "Marta"),
    (66, "Inês", "lives_in", "Porto"),
    (58, "Marta", "reports_to", "Priya Nair"),
    (58, "Priya Nair", "leads", "Data platform team"),
    (41, "Marta", "lives_in", "Edinburgh"),
    (41, "Callum", "lives_in", "Edinburgh"),
    (30, "Biscuit", "treated_by", "Dr Reid"),
    (30, "Dr Reid", "lives_in", "Edinburgh"),
    (6, "Marta", "speaks_at", "Data Days"),
    (2, "Data Days", "located_in", "Porto"),
)
_ABOUT_ENTITIES = (
    (120, "Biscuit", "Is afraid of the vacuum cleaner", None),
    (120, "Biscuit", "Weighs 27 kg", "weight"),
    (103, "Shipments pipeline", "Needs ANALYZE after a backfill", None),
    (65, "Inês", "Has two boys, aged seven and ten", None),
    (57, "Priya Nair", "Wants a written update every Friday", None),
    (29, "Biscuit", "Weighs 30 kg", "weight"),
)
_CORRECTIONS = (
    (96, "Receipt: Otley Road Vets, £62", "category", "Health", "Pets", "The vet is for Biscuit"),
    (74, "Receipt: Northern Rail, £18.40", "category", "Leisure", "Work travel", None),
    (49, "Invoice dated 04/09", "date", "9 April", "4 September", "UK dates put the day first"),
    (33, "Receipt: Stride & Co, £110", "category", "Clothes", "Running", "These are trainers"),
    (20, "Invoice dated 02/11", "date", "11 February", "2 November", None),
    (9, "Data Days ticket, 180", "currency", "GBP", "EUR", "The conference is in Portugal"),
)
_TALK = "/memories/talk/outline.md"
_OUTLINE = """\
# Late-arriving data (20 minutes)

1. What "late" means for freight scans
2. Watermarks, and where ours were wrong
3. Backfills in Airflow
4. Partitioning by arrival day
5. Alerts on freshness
"""
_SHORTER = """\
# Late-arriving data (20 minutes)

1. Opening: two seconds, then four minutes (INC-20417)
2. Watermarks, and where ours were wrong
3. Backfills in Airflow
"""


def world(scope: Scope) -> Story:
    types = {name: kind for kind, names in _TYPES.items() for name in names}
    for days_ago, source, relation, target in _EDGES:
        yield days_ago
        for name in (source, target):
            scope.entities.upsert(name, type=types[name])
        single = True if relation == "treated_by" else None
        scope.graph.add(source, relation, target, single_valued=single)


def entity_facts(scope: Scope) -> Story:
    for days_ago, name, text, key in _ABOUT_ENTITIES:
        yield days_ago
        scope.entities.add_fact(name, text, key=key)


def notes(scope: Scope) -> Story:
    yield 137
    said = next(turn for turn in scope.session("dinner-party").messages() if "prawns" in turn.text)
    scope.remember(
        "Is allergic to shellfish", category="health", topic="Health", pinned=True, source=said.id
    )
    yield 119
    routine = "# Biscuit\n\n- Walks at 07:30 and 18:00\n- Food: 300 g a day, in two meals\n"
    scope.files.write("/memories/biscuit.md", routine + "- Vet: Dr Okafor, Otley Road\n")
    yield 103
    scope.learnings.save("Run ANALYZE after a large backfill, or the query plan goes stale")
    scope.files.write(
        "/memories/work/backfills.md",
        "# Backfills\n\n1. Pause the DAG\n2. Load one day at a time\n3. ANALYZE the table\n",
    )
    yield 60
    scope.learnings.save("Marta decides faster when offered two options rather than five")
    scope.values.set("units", {"distance": "km", "currency": "GBP"}, tags=["settings"])
    yield 30
    scope.files.write("/memories/biscuit.md", routine + "- Vet: Dr Reid, Leith Walk\n")
    yield 22
    scope.values.set("japan-fund", {"monthly": 250, "target": 3000}, tags=["money"])
    yield 7
    scope.files.write(_TALK, _OUTLINE)
    yield 5.9
    scope.files.write(_TALK, _SHORTER)
    yield 3
    scope.files.write(_TALK, _SHORTER + '\nRehearse to 17 minutes. "Pause" on every third slide.\n')
    yield 0
    trip = scope.session("trip-to-porto").working
    trip.store("plan", "Confirm K7Q2PM before the hold ends, then ask Callum about Biscuit.")


def corrections(scope: Scope) -> Story:
    for days_ago, given, field, original, corrected, reason in _CORRECTIONS:
        yield days_ago
        scope.corrections.record(
            input=given, field=field, original=original, corrected=corrected, reason=reason
        )


def decisions(scope: Scope) -> Story:
    log = scope.decisions
    yield 102
    analyze = log.log(
        "Add ANALYZE to the end of the backfill job",
        reasoning="Stale statistics made a report a hundred times slower",
        alternatives=["Pin the query plan", "Add another index"],
        confidence=0.9,
    )
    yield 80
    mornings = log.log(
        "Put the long runs on weekday mornings",
        reasoning="Weekends are often taken by visitors",
        alternatives=["Sunday afternoons"],
        confidence=0.6,
    )
    yield 71
    log.record_outcome(mornings.id, "Two of three clashed with stand-up", result="failure")
    yield 45
    log.record_outcome(analyze.id, "Six backfills since, and no slow report", result="success")
    yield 1.9
    log.log(
        "Take the afternoon flight to Porto",
        reasoning="It costs £37 more, but the early one clashes with stand-up",
        alternatives=["The 07:15 flight"],
        confidence=0.8,
    )


def colleague(tom: Scope) -> Story:
    yield 90
    tom.profile.update(name="Tom")
    tom.remember("Is on call in the first week of each month", category="schedule")
    yield 70
    tom.remember("Releases go out on Tuesdays", topic="Work", visibility="tenant")

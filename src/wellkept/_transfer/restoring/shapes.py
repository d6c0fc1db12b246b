"""What each kind of record must hold in its data, for its store to be able to read it."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from wellkept._stores.goals.rules import GoalStatus
from wellkept._stores.outcomes import Outcome
from wellkept._stores.tool_memory.context import Complexity, DataVolume, Length, TaskType

LAST_MICROS = 253_370_764_800_000_000  # the end of the year 9998
LAST_POSITION = 2**30

Micros = Annotated[int, Field(ge=-62_104_060_800_000_000, le=LAST_MICROS)]
Count = Annotated[int, Field(ge=0, le=2**53)]
Position = Annotated[int, Field(ge=0, le=LAST_POSITION)]
Amount = Annotated[float, Field(ge=0, le=1e300)]
Fraction = Annotated[float, Field(ge=0, le=1 + 1e-9)]
Name = Annotated[str, Field(min_length=1)]
# Strict mode takes no list for a tuple, and its items stay strict.
Revision = Annotated[tuple[Micros, Micros, Micros | None], Field(strict=False)]
Use = Annotated[tuple[Micros, Outcome, Amount | None], Field(strict=False)]
Metric = Annotated[tuple[Amount, Annotated[Count, Field(ge=1)]], Field(strict=False)]


class Open(BaseModel):
    """A field with a default may be absent. It may be null only if its type says so."""

    model_config = ConfigDict(strict=True, extra="ignore", defer_build=True)


class Closed(Open):
    model_config = ConfigDict(extra="forbid")


class Data(Open):
    """What search, context and forgetting look for in a record of any kind."""

    sources: dict[str, str | None] = {}
    private: dict[str, Any] = {}
    metadata: dict[str, Any] = {}
    revisions: list[Revision] = []
    restated: list[Micros] = []
    role: str = ""
    name: str = ""
    category: str = ""
    topic: str = ""
    utc_offset: Annotated[int, Field(gt=-86_400, lt=86_400)] = 0
    replaces: str | None = None
    replaced_by: str | None = None
    overruled_by: str | None = None


class Session(Open):
    pass


Span = Annotated[list[Position], Field(min_length=2, max_length=2)]


class Extraction(Closed):
    lanes: Annotated[list[list[Span]], Field(min_length=1)]
    done: list[Span]
    outcomes: dict[str, Count]


class Stub(Data):
    message: dict[str, Any]
    plain: bool


class Message(Stub):
    role: Literal["user", "assistant", "system", "developer", "tool"]
    offset: Count
    external_id: str = ""
    prefix: str = ""
    stop: str | None = None


class Summary(Data):
    first: Position
    since: Position


class Fact(Data):
    category: Name
    pinned: bool = False


class Entity(Data):
    name: Name
    type: Name
    aliases: list[Name]
    properties: dict[str, Any]


class EntityFact(Data):
    text: str


class Edge(Data):
    source: Name
    target: Name
    target_id: Name
    properties: dict[str, Any]


class Correction(Data):
    original: Any
    corrected: Any
    reason: str | None
    entity_key: Name | None
    origin: Literal["person", "model"]


class Decision(Data):
    decision: str
    reasoning: str | None
    alternatives: list[str]
    context: str | None
    confidence: Fraction | None


class DecisionOutcome(Data):
    text: str
    result: Outcome | None


class Value(Data):
    tags: list[str]
    value: Any


class Goal(Data):
    priority: Count
    tags: list[str]
    status: GoalStatus
    marks: Annotated[str, Field(pattern="^[wrdfg]*$")]
    plan: str | None
    changed: Micros


class Plan(Closed):
    parents: list[Annotated[int, Field(ge=-1)]]
    needs: list[list[Count]]
    orders: list[int]


class Step(Data):
    number: Position
    id: Name
    parent: str | None
    depends_on: list[str]
    estimated_duration: Amount | None
    token: str | None = None
    lease: Annotated[float, Field(gt=0, le=365_000 * 86_400)] = 1
    attempts: Count = 0
    error: str | None = None
    started: Micros | None = None
    finished: Micros | None = None


class _Tally(Closed):
    count: Annotated[Count, Field(ge=1)]
    total: Amount
    recent: Fraction
    weight: Amount
    gain: Amount
    first: Micros
    last: Micros


class Tallied(Data):
    tally: _Tally


class Pattern(Tallied):
    operation: str
    approach: str
    insight: str | None
    input_signature: str | None
    optimization: bool
    file_types: list[str]
    metrics: dict[str, Metric]
    halvings: Count = 0


class _Call(Closed):
    tool: str
    arguments: list[str]
    repeats: bool


class _Trigger(Open):
    text: str
    source: str | None


class _Triggers(Open):
    triggers: list[_Trigger] = []


class Procedure(Tallied):
    steps: Annotated[list[_Call], Field(min_length=1)]
    private: _Triggers = _Triggers()  # type: ignore[assignment]


class _ToolContext(Closed):
    task_type: TaskType
    query_length: Length
    complexity: Complexity
    data_volume: DataVolume | None
    previous_tools: list[str]


class _Example(Open):
    query: str
    outcome: Outcome
    source: str | None


class _Examples(Open):
    examples: list[_Example] = []


class ToolEntry(Tallied):
    parameters: dict[str, Any]
    context: _ToolContext
    history: list[Use]
    private: _Examples = _Examples()  # type: ignore[assignment]

"""The types that the library returns or accepts, for annotations. Do not construct results."""

from wellkept._async.goals import AsyncGoal
from wellkept._async.scope import AsyncToolSet
from wellkept._context.result import Context, ContextItem, ContextStats
from wellkept._core.budget import Allocation
from wellkept._core.events import Event, EventBus, EventName
from wellkept._core.records import Validity, Visibility
from wellkept._embedders import Embedder
from wellkept._learning.consolidation.merging import Merge
from wellkept._learning.consolidation.run import ConsolidationReport
from wellkept._learning.extraction.proposal import Proposal
from wellkept._learning.extraction.store import Extraction, ExtractionStatus
from wellkept._learning.retention import Retention
from wellkept._runtime.background import FlushReport
from wellkept._runtime.jobs import Job, Jobs
from wellkept._stores.browsing import RecordInfo, RecordPage, Records
from wellkept._stores.changes import Change, Wording
from wellkept._stores.corrections.correction import Correction, RegressionCase
from wellkept._stores.corrections.store import Corrections
from wellkept._stores.decisions import Decision, DecisionOutcome, Decisions
from wellkept._stores.entities.entity import Entity, EntityFact
from wellkept._stores.entities.store import Entities
from wellkept._stores.facts.fact import Fact
from wellkept._stores.facts.profile import Profile, UserProfile
from wellkept._stores.facts.store import Facts
from wellkept._stores.facts.topics import Topic, Topics
from wellkept._stores.files.store import File, FileInfo, Files
from wellkept._stores.goals.goal import Goal
from wellkept._stores.goals.results import GoalInfo, Step
from wellkept._stores.goals.rules import GoalStatus, StepStatus
from wellkept._stores.goals.store import Goals
from wellkept._stores.graph.edge import Edge
from wellkept._stores.graph.store import Graph, Subgraph
from wellkept._stores.keys import Key, Keys
from wellkept._stores.learnings.learning import Learning
from wellkept._stores.learnings.store import Learnings
from wellkept._stores.links import Related
from wellkept._stores.outcomes import Outcome, Score
from wellkept._stores.patterns import Pattern, Patterns, PatternType
from wellkept._stores.procedures.store import Procedure, Procedures
from wellkept._stores.procedures.workflow import ProcedureStep
from wellkept._stores.searching import Hit
from wellkept._stores.sessions.store import SessionInfo, SessionPreview, Sessions
from wellkept._stores.sessions.stored import Message
from wellkept._stores.sessions.summaries import Summaries, Summary
from wellkept._stores.statements import Statement, Statements
from wellkept._stores.tool_memory.context import DataVolume, TaskType, ToolContext
from wellkept._stores.tool_memory.entries import ParameterSet, ToolAdvice, ToolStats, ToolUse
from wellkept._stores.tool_memory.store import ToolMemory
from wellkept._stores.values.store import Values
from wellkept._stores.values.value import Lifetime, Value
from wellkept._stores.working import Note, NoteType, WorkingMemory
from wellkept._tools.toolset import ToolResult, ToolSet
from wellkept._transfer.report import ImportProblem, ImportReport

__all__ = [
    "Allocation",
    "AsyncGoal",
    "AsyncToolSet",
    "Change",
    "ConsolidationReport",
    "Context",
    "ContextItem",
    "ContextStats",
    "Correction",
    "Corrections",
    "DataVolume",
    "Decision",
    "DecisionOutcome",
    "Decisions",
    "Edge",
    "Embedder",
    "Entities",
    "Entity",
    "EntityFact",
    "Event",
    "EventBus",
    "EventName",
    "Extraction",
    "ExtractionStatus",
    "Fact",
    "Facts",
    "File",
    "FileInfo",
    "Files",
    "FlushReport",
    "Goal",
    "GoalInfo",
    "GoalStatus",
    "Goals",
    "Graph",
    "Hit",
    "ImportProblem",
    "ImportReport",
    "Job",
    "Jobs",
    "Key",
    "Keys",
    "Learning",
    "Learnings",
    "Lifetime",
    "Merge",
    "Message",
    "Note",
    "NoteType",
    "Outcome",
    "ParameterSet",
    "Pattern",
    "PatternType",
    "Patterns",
    "Procedure",
    "ProcedureStep",
    "Procedures",
    "Profile",
    "Proposal",
    "RecordInfo",
    "RecordPage",
    "Records",
    "RegressionCase",
    "Related",
    "Retention",
    "Score",
    "SessionInfo",
    "SessionPreview",
    "Sessions",
    "Statement",
    "Statements",
    "Step",
    "StepStatus",
    "Subgraph",
    "Summaries",
    "Summary",
    "TaskType",
    "ToolAdvice",
    "ToolContext",
    "ToolMemory",
    "ToolResult",
    "ToolSet",
    "ToolStats",
    "ToolUse",
    "Topic",
    "Topics",
    "UserProfile",
    "Validity",
    "Value",
    "Values",
    "Visibility",
    "Wording",
    "WorkingMemory",
]

"""Every number that can be configured."""

from collections.abc import Set
from dataclasses import dataclass

from wellkept._core.environment import check_types, defaults_from_environment
from wellkept.errors import InvalidInput

STORES: list[str] = []  # the names that `disabled_stores` takes; `_kinds.registry` fills it


@dataclass(frozen=True, kw_only=True)
@defaults_from_environment("WELLKEPT_")
class Settings:
    """A value that is not given comes from `WELLKEPT_<NAME>`, else from its default.

    Times are in seconds. `docs/settings.md` describes each setting.
    """

    disabled_stores: Set[str] = frozenset()

    durable: bool = True
    lock_timeout: float = 60.0
    scrub_on_erase: bool = True
    redact_messages: bool = False
    redact_recalled: bool = True
    working_set_bytes: int = 512 * 2**20
    embedder_timeout: float = 4.0

    background_jobs: bool = True
    job_concurrency: int = 4
    job_attempts: int = 5
    job_backoff: float = 2.0
    job_lease: float = 30.0

    max_text_bytes: int = 2**20
    max_json_depth: int = 64
    max_id_length: int = 512
    max_goal_steps: int = 10_000

    summary_after_messages: int = 50

    core_facts: int = 10
    core_statements: bool = True
    relevant_facts: int = 10
    identity_facts: int = 20
    recent_facts: int = 10
    topic_entries: int = 3
    recalled_messages: int = 30
    tool_result_tokens: int = 2000

    working_notes: int = 50
    working_ttl: float = 1800.0
    working_digest: int = 5
    working_bytes: int = 64 * 2**20
    session_value_ttl: float = 3600.0
    project_value_cache: float = 86_400.0

    graph_depth: int = 2
    graph_most_nodes: int = 1000
    single_valued_relations: Set[str] = frozenset(
        {"works_at", "lives_in", "located_in", "reports_to", "married_to"}
    )

    outcome_recent_weight: float = 0.3
    outcome_half_life: float = 30 * 86_400.0
    tool_advice_threshold: float = 0.6
    tool_examples: int = 10
    tool_entries: int = 50
    query_medium_length: int = 100
    query_long_length: int = 200
    complexity_medium: float = 0.4
    complexity_high: float = 0.7
    procedure_min_calls: int = 2
    goal_lease: float = 300.0

    model_timeout: float = 60.0
    model_retries: int = 2
    extraction: bool = True
    extraction_batch: int = 20
    extraction_delay: float = 5.0
    extraction_strict: bool = False
    extraction_instructions: str = ""
    extraction_categories: Set[str] = frozenset()
    extraction_never_store: Set[str] = frozenset()
    extraction_actions: bool = False

    pool_size: int = 10
    pgvector_above: int = 20_000

    def __post_init__(self) -> None:
        check_types(self)
        if self.disabled_stores - set(STORES):
            raise InvalidInput(f"disabled_stores must be a set of these: {', '.join(STORES)}.")
        for name in (*self.extraction_categories, *self.extraction_never_store):
            if not any(map(str.isalnum, name)) or not name.isprintable() or len(name) > 100:
                raise InvalidInput(
                    "Each of extraction_categories and extraction_never_store must be a word or "
                    "a phrase of up to 100 characters."
                )
        if not self.embedder_timeout or not self.job_concurrency:
            raise InvalidInput("embedder_timeout and job_concurrency must be above 0.")
        if not self.job_attempts or not self.job_lease or self.summary_after_messages < 2:
            raise InvalidInput(
                "job_attempts and job_lease must be above 0, and summary_after_messages above 1."
            )

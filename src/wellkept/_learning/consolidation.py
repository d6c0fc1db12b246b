from dataclasses import dataclass

from wellkept._runtime.runtime import Runtime


@dataclass(frozen=True, slots=True, kw_only=True)
class ConsolidationReport:
    dry_run: bool


def consolidate(
    runtime: Runtime, *, tenant: str | None, user: str | None, dry_run: bool, use_model: bool
) -> ConsolidationReport:
    return ConsolidationReport(dry_run=dry_run)

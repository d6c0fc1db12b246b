from wellkept._learning.consolidation.merging import Merge
from wellkept._learning.consolidation.run import ConsolidationReport, consolidate

__all__ = ["ConsolidationReport", "Merge", "consolidate"]

"""Tool memory: which parameters work for a tool, in which context."""

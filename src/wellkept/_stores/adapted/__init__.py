"""Records that the adapters keep for other libraries: LangGraph's items and mem0's memories."""

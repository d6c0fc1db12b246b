"""Work that improves what is stored: extraction, summaries and consolidation."""

"""Tidying what is stored: merging duplicates, linking related records and pruning."""

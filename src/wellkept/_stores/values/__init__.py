"""Key-value memory with lifetimes and tags."""

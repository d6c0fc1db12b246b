"""Text files at virtual paths, with their earlier versions."""

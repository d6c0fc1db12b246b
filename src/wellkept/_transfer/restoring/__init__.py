"""Restoring our own exports. A file is trusted no more than the scope that imports it."""

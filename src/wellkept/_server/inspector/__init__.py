"""The inspector: a page that shows a memory through the HTTP API."""

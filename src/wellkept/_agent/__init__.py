"""The model loop: `Conversation` does the work around one request, and `Agent` repeats it."""

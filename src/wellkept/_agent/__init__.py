"""Running a model and its tools: `Conversation` does one request, and `Agent` repeats it."""

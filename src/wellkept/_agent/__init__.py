"""Running a model and the application's tools.

`ToolHandler` runs a response's calls, `Conversation` does one request, and `Agent` repeats it.
`adaptive_tool` gives a function tool memory without any of them.
"""

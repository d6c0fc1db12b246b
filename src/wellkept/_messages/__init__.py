"""Chat messages in OpenAI and Anthropic form: pure functions, with no storage."""

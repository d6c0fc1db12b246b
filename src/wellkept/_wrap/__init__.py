"""`wrap`: a memory for the clients of OpenAI's and Anthropic's own SDKs."""

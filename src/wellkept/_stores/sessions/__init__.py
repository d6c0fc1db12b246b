"""Conversations: messages, history and summaries."""

"""Adapters for SDKs and agent frameworks. Each needs the extra of its name."""

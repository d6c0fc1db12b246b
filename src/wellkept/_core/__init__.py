"""What every other package builds on: records, limits, settings, events and grants."""

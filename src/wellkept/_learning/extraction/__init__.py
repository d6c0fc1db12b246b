"""Learning from conversation: a model proposes items, and those that the user said are kept."""

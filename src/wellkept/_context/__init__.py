"""The context for one message: what to show, in what words, within what budget."""

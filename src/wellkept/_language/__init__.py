"""Every English word list and rule of language, as pure functions of text."""

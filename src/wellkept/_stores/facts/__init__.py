"""What is true of a user: facts, topics and the profile."""

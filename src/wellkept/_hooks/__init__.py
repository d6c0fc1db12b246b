"""What a coding agent starts for each event. It imports only the standard library."""

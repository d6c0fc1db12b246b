"""The services behind one `Memory`, and the checked way through which stores reach them."""

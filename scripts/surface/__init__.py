"""What wellkept offers to programs. `python -m scripts.surface` writes it down again."""

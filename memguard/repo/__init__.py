"""Snapshots and history: the only code that runs git."""

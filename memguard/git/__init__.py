"""Snapshots, history and the cache. This is the only code that runs git."""

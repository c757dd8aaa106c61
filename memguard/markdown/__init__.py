"""Markdown files and their parts. It knows nothing of agents."""

"""Remembers which statements were read and what they rest on, and notices when that changes."""

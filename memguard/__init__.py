"""Looks after the memory that coding agents keep in a repository."""

__version__ = "0.3.0"

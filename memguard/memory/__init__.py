"""The memory that a repository holds: where it is, and what each file is."""

"""The kinds of memory that a repository may commit. Each has a file, and a line in `catalog`."""

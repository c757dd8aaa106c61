"""`memguard status`: the state of the memory, and of the clone in which the command runs."""

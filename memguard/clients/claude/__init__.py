"""What Claude Code loads, how much of it, and which settings decide that."""

"""What is particular to Claude Code: how it loads a store, its settings and its approvals."""

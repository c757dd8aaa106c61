"""What a memory directory holds, and what the client loads of it."""

"""What the agents' own programs load, as recorded from them."""

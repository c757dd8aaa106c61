"""`memguard review`: goes through the findings on a terminal, with a key for each decision."""

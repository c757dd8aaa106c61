"""How users' text, colour and progress reach a reader."""

"""What notes say about the code, and whether it still holds."""

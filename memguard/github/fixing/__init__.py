"""The Action's input `fix`, which is all of memguard that ever pushes."""

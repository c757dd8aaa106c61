"""`init` and `import`: from one person's home folder to the whole team."""

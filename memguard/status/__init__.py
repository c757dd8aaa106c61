"""What `status` says of this clone alone: what loads where, its hooks, and its home folder."""

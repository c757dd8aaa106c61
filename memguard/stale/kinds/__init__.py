"""A module for each kind of reference. `stale.catalog` lists them."""

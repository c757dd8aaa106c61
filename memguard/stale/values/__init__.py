"""How values are read from notes, source and manifests. `kinds.value` compares them."""

"""The fixes of an index: adding, dropping, rewording and ordering its entries."""

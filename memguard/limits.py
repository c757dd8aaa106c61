"""How much input memguard takes. Each limit is far above real use; docs/settings.md has them."""

FILE_BYTES = 2_000_000
SOURCE_BYTES = 2_000_000
FRONT_MATTER_CHARACTERS = 64_000
NOTES_PER_STORE = 20_000
YAML_DEPTH = 20
SUB_INDEX_DEPTH = 10
SYMLINK_HOPS = 20
CACHE_BYTES = 400_000_000
CITED_LINES = 60
CITED_TOKENS = 3_000
CITATIONS_AT_ONCE = 2_000
VERSIONS_SEARCHED = 200  # Of a cited file, for the one that had the cited text.
FILES_SEARCHED = 2_000  # For cited text that has left its file.

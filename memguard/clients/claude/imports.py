# ruff: noqa  # MOVED
from memguard.clients.imports import find_imports
from memguard.clients.imports import import_line
from memguard.clients.imports import imported_from
from memguard.clients.imports import imports
from memguard.clients.imports import written_imports
from memguard.clients.claude_code import imported_files
from memguard.clients.claude_code import is_read_at_the_start
from memguard.clients.claude.stores import introduction_of
from memguard.clients.claude.stores import where_to_save

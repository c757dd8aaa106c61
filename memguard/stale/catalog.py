"""Lists all that a document may refer to: the kinds of reference, and its links and globs."""

import posixpath
import re
from collections.abc import Iterator
from urllib.parse import unquote

from memguard.clients.catalog import limiting_globs
from memguard.clients.imports import written_imports
from memguard.markdown.document import Document
from memguard.markdown.links import Files, markdown_links
from memguard.memory.kinds import MEMORY_LINK
from memguard.stale import triggers
from memguard.stale.commands import COMMANDS
from memguard.stale.headings import HEADINGS
from memguard.stale.package_managers import PACKAGE_MANAGERS
from memguard.stale.paths import PATHS
from memguard.stale.slash_commands import SLASH_COMMANDS
from memguard.stale.symbols import SYMBOLS
from memguard.stale.values import VALUES

KINDS = (PATHS, HEADINGS, SYMBOLS, COMMANDS, SLASH_COMMANDS, PACKAGE_MANAGERS, VALUES)


def triggers_of_links_and_globs(document: Document) -> Iterator[str]:
    """Yields the triggers of its links, imports and globs. Its content alone must decide them."""
    targets = [written.replace("\\ ", " ") for written in written_imports(document.text)]
    targets += [unquote(link.written) for link in markdown_links(document, Files(()))]
    targets += [found["name"] for found in MEMORY_LINK.finditer(document.text)]
    targets += re.findall(r"\]\(mdc:([^()#\s]+)", document.text)
    for target in targets:
        yield triggers.path_comes_or_goes(posixpath.basename(target.replace("\\", "/")))
    yield from map(triggers.covered_file_goes, limiting_globs(document))

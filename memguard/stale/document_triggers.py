"""The triggers of what a document links, imports or covers, beside those of its mentions."""

import posixpath
import re
from collections.abc import Iterator
from urllib.parse import unquote

from memguard.clients.catalog import limiting_globs
from memguard.clients.imports import written_imports
from memguard.markdown.document import Document
from memguard.markdown.links import Files, markdown_links
from memguard.memory import serena
from memguard.stale import triggers

_CURSOR_LINK = re.compile(r"\]\(mdc:([^()#\s]+)")


def triggers_of_links_and_globs(document: Document) -> Iterator[str]:
    """Yields the triggers. They are cached by content, so the path and kind must not matter."""
    targets = [written.replace("\\ ", " ") for written in written_imports(document.text)]
    targets += [unquote(link.written) for link in markdown_links(document, Files(()))]
    targets += [found["name"] for found in serena.LINK.finditer(document.text)]
    targets += _CURSOR_LINK.findall(document.text)
    for target in targets:
        yield triggers.path_comes_or_goes(posixpath.basename(target.replace("\\", "/")))
    yield from map(triggers.covered_file_goes, limiting_globs(document))

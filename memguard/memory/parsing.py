"""Parses each version of a file once, however many snapshots of a run have it."""

import codecs
import re
from collections.abc import Sequence

from memguard.errors import UnreadableError
from memguard.git.blobs import Content
from memguard.git.snapshot import Snapshot
from memguard.markdown.document import Document
from memguard.memory.discovery import stored_blob
from memguard.memory.note import Note


class Parser:
    def __init__(self) -> None:
        self._by_content: dict[tuple[str, bytes], Document] = {}
        self._by_blob: dict[tuple[str, str], Document] = {}  # These need not even be read again.
        self._notes: dict[Document, Note] = {}

    def parse(
        self, snapshot: Snapshot, paths: Sequence[str]
    ) -> tuple[dict[str, Document], dict[str, UnreadableError]]:
        """Returns the documents at these paths, and the error of each unreadable one."""
        keys = {path: (path, stored_blob(snapshot, path)) for path in paths}
        unread = [path for path, key in keys.items() if key not in self._by_blob]
        contents = dict(snapshot.read_many(unread)) if unread else {}
        documents, errors = {}, {}
        for path, key in keys.items():
            try:
                documents[path] = self._by_blob.get(key) or self.document(path, contents[path])
            except UnreadableError as error:
                errors[path] = error
                continue
            if key[1]:
                self._by_blob[key] = documents[path]
        return documents, errors

    def note(self, document: Document) -> Note:
        if document not in self._notes:
            self._notes[document] = Note(document)
        return self._notes[document]

    def salvage(self, snapshot: Snapshot, paths: Sequence[str]) -> dict[str, Document]:
        """Returns the text that the bytes of unreadable files show, even if they are not UTF-8."""
        contents = snapshot.read_many(paths) if paths else ()
        return {path: _legible(path, raw) for path, raw in contents if isinstance(raw, bytes)}

    def document(self, path: str, raw: Content) -> Document:
        """Returns the document with this content. Raises UnreadableError."""
        if isinstance(raw, UnreadableError):
            raise raw
        if not path.isascii() and re.search("[\ud800-\udfff]", path):
            raise UnreadableError("its name is not UTF-8, so no index can link it; rename it")
        if (path, raw) not in self._by_content:
            self._by_content[path, raw] = Document(path, raw)
        return self._by_content[path, raw]


def _legible(path: str, raw: bytes) -> Document:
    encoding = "utf-16" if raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8"
    text = raw.decode(encoding, "replace").replace("\0", "")
    content = text.replace("\r\n", "\n").replace("\r", "\n").lstrip("\ufeff").encode()
    try:
        return Document(path, content)
    except UnreadableError:
        return Document(path, b"." + content)  # The dot makes its front matter plain text.

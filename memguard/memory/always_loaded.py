"""What is in an agent's context at the start of every conversation at the repository root."""

from collections.abc import Iterable, Iterator

from memguard.clients.catalog import CLIENTS, INSTRUCTION_FILES, RULE_FOLDERS
from memguard.clients.claude_code import ClaudeCode
from memguard.clients.client import EVERY_FILE, Client, LoadedFile
from memguard.clients.imports import Reader
from memguard.display.quoting import counted
from memguard.markdown.document import Document
from memguard.memory.kinds import kinds_in
from memguard.memory.repository import Repository


def by_client(repo: Repository) -> dict[str, list[LoadedFile]]:
    """Returns the files of each client whose loading has been recorded, in loading order."""
    reader = _reader(repo)
    loaded = {
        client.name: [*client.loaded_files(reader), *_listings(client, reader)]
        for client in CLIENTS
        if client.is_recorded
    }
    if reader.local:
        loaded = {name: [_as_on_disk(reader, file) for file in loaded[name]] for name in loaded}
        loaded[ClaudeCode.name] += _index_of_the_memory_folder(repo)
    return loaded


def total_bytes(files: Iterable[LoadedFile]) -> int:
    return sum(file.loaded_bytes for file in files)


def by_any_client(repo: Repository) -> dict[str, Document]:
    """Returns every document that some client may always load, by its real path.

    Each index counts, as a setting that only someone's own clone has may load it.
    """
    reader = Reader(repo.snapshot)
    paths = [file.path for client in CLIENTS for file in client.loaded_files(reader)]
    paths += [*(store.index_path for store in repo.stores), *INSTRUCTION_FILES]
    for folder in RULE_FOLDERS:
        for rule in reader.documents(folder.files(repo.snapshot)):
            if folder.always_loads(rule) or any(glob in EVERY_FILE for glob in folder.globs(rule)):
                paths.append(rule.path)
    return {document.path: document for document in reader.documents(paths)}


def _reader(repo: Repository) -> Reader:
    # A change is compared between commits, so what only this clone has must not count there.
    is_local = repo.snapshot.is_local and repo.change is None
    return Reader(repo.snapshot, is_local, repo.snapshot.plain_links if is_local else ())


def _as_on_disk(reader: Reader, file: LoadedFile) -> LoadedFile:
    if file.path not in reader.snapshot.plain_links:
        return file
    size = len(reader.snapshot.read_uncommitted(file.path) or b"")
    remark = "only a path: git wrote this symlink as a plain file; see `core.symlinks`"
    return LoadedFile(file.path, size, size, remark)


def _listings(client: Client, reader: Reader) -> Iterator[LoadedFile]:
    """Yields the names and descriptions that a client lists, as one item for each folder.

    A client may shorten a long listing, by how much the model takes, so this is the most.
    """
    paths = kinds_in(reader.snapshot)
    for folder in (*client.skill_folders, *client.command_folders, *client.subagent_folders):
        texts = {
            document.path: entry.text
            for path in paths
            if path.startswith(f"{folder}/") and (document := reader.document(path))
            if (entry := client.entry_of(reader.snapshot, path, document)) and entry.text
        }
        if size := len("".join(texts.values()).encode(errors="replace")):
            yield LoadedFile(folder, size, size, f"the listing of {counted(len(texts), 'file')}")


def _index_of_the_memory_folder(repo: Repository) -> Iterator[LoadedFile]:
    for store in repo.stores:
        is_memory_folder = not store.is_subagent and repo.loading(store).kind == "auto"
        if is_memory_folder and store.index and store.usage:
            size = len(store.index.document.raw)
            loaded_bytes = len(store.usage.loaded_text.encode()) if store.usage.is_over else size
            yield LoadedFile(store.index_path, size, loaded_bytes)

"""Makes the overview from the same discovery as `check` uses."""

import contextlib
import os
import time

from memguard.agent import state
from memguard.agent.checkout import Checkout
from memguard.agent.overview import FILE_NAME, Overview, last_change, maker, signature
from memguard.engine.project import Project, open_project
from memguard.errors import NoStoreError
from memguard.git.cache import digest
from memguard.git.scope import Scope, open_scope
from memguard.memory.discovery import may_declare_a_guard, read_markdown_in, store_of
from memguard.memory.settings import SETTINGS_FILES
from memguard.places import USUAL_PLACES

_CLOCK_TICK = 20_000_000  # In nanoseconds. The times of files lag behind the clock by up to this.


def project_in(scope: Scope) -> Project | None:
    try:
        return open_project(scope)
    except NoStoreError:
        return None


def has_guards(project: Project) -> bool:
    contents = read_markdown_in(project.scope.snapshot, project.stores)
    return any(map(may_declare_a_guard, contents.values()))


def build_overview(checkout: Checkout) -> Overview:
    started = time.time_ns() - _CLOCK_TICK
    scope = open_scope(start=checkout.root)
    snapshot = scope.snapshot
    project = project_in(scope)
    stores = list(project.stores) if project else []
    documents = list(project.documents) if project else []
    is_guarded = project is not None and has_guards(project)

    notes = [path for path in snapshot.markdown_files if store_of(path, stores) is not None]
    sources = _signatures(checkout, [*notes, *SETTINGS_FILES])
    recall_key = digest(repr([maker(checkout), stores, sources, sorted(snapshot.files)]))
    overview = Overview(stores, documents, is_guarded, recall_key, started)

    folders = [folder for folder in snapshot.folders if store_of(folder, stores) is not None]
    folders += [*stores, *USUAL_PLACES]
    watched = sources | _signatures(checkout, [*documents, ".gitignore"])
    watched |= _signatures(checkout, [*folders, *_subfolders(checkout, folders)])
    # A store in an unusual place comes with a commit, a pull or `git add`, and each writes this.
    git_index = os.path.join(checkout.git_dir, "index")
    watched[git_index] = signature(git_index)

    # A file that changed while we looked may have been read before that, and signed after it.
    finished = time.time_ns()
    if not any(started <= last_change(signed) <= finished for signed in watched.values()):
        saved = {"maker": maker(checkout), "watched": watched, "overview": vars(overview)}
        state.save(checkout.state_path(FILE_NAME), saved)
    return overview


def _signatures(checkout: Checkout, paths: list[str]) -> dict[str, list[int]]:
    full_paths = [os.path.join(checkout.root, path) for path in paths]
    return {full_path: signature(full_path) for full_path in full_paths}


def _subfolders(checkout: Checkout, folders: list[str]) -> list[str]:
    """Git does not list an empty folder, and the next note may be written into one."""
    found: list[str] = []
    for folder in folders:
        full_path = os.path.join(checkout.root, folder)
        with contextlib.suppress(OSError), os.scandir(full_path) as children:
            found += [child.path for child in children if child.is_dir() and child.name != ".git"]
    return found

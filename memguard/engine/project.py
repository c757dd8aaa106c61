"""# OBSOLETE: `opening.open_repository` replaces this."""

from collections.abc import Sequence

from memguard.engine.opening import open_repository
from memguard.git.scope import Scope
from memguard.memory.kinds import Kind
from memguard.memory.repository import Repository
from memguard.memory.settings import Settings


class Project:
    def __init__(self, scope: Scope, settings: Settings, stores: Sequence[str]) -> None:
        self.scope, self.settings, self.stores = scope, settings, stores
        self.repo = Repository(scope, settings, stores)

    @property
    def documents(self) -> dict[str, Kind]:
        return self.repo.other_paths


def open_project(scope: Scope, settings: Settings | None = None) -> Project:
    repo = open_repository(scope, settings)
    return Project(repo.scope, repo.settings, repo.store_paths)

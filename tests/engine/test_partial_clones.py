"""A clone that lacks objects says what it could not check, and blames no wrong commit."""

import pytest

from memguard.git.remote import Remote
from memguard.git.scope import open_scope
from tests.support import store


def partial_clone(repo, folder, kind):
    repo.git("config", "uploadpack.allowFilter", "true")
    return repo.clone(folder, f"--filter={kind}")


def test_the_merge_that_dropped_a_file_is_found_without_its_content(wired, tmp_path):
    wired.commit({"src/mill.py": "y = 1\n"})
    wired.git("checkout", "--quiet", "-b", "baking")
    wired.commit(store(bread="Bake with `src/oven.py`.\n") | {"src/oven.py": "hot = 1\n"})
    wired.git("checkout", "--quiet", "main")
    wired.commit({"src/sieve.py": "z = 1\n"})
    wired.git("checkout", "--quiet", "baking")
    wired.git("merge", "--quiet", "--no-edit", "main")
    wired.git("checkout", "--quiet", "main")
    wired.git("merge", "--quiet", "--no-ff", "--no-commit", "baking")
    dropping = wired.commit({"src/oven.py": None})
    clone = partial_clone(wired, tmp_path / "partial", "blob:none")
    [finding] = clone.findings("stale-path")
    assert f"deleted in {dropping[:7]}" in finding["message"]


@pytest.mark.parametrize("kind", ["blob:none", "tree:0"])
@pytest.mark.parametrize("output", ["text", "json"])
def test_a_branch_whose_middle_is_absent(wired, tmp_path, kind, output):
    base = wired.commit(store(bread="Bake with `src/oven.py`.\n") | {"src/oven.py": "hot = 1\n"})
    wired.commit({"src/mill.py": "y = 1\n"})
    wired.commit({"src/oven.py": None})
    clone = partial_clone(wired, tmp_path / "partial", kind)
    clone.git("diff", base)  # This fetches the base, and nothing between.
    result = clone.run("check", "--since", base, "--format", output)
    assert result.status != 2, result
    assert "stale-path" in result.out


def test_the_action_fetches_all_that_the_clone_lacks(repo, tmp_path):
    repo.commit({"src/oven.py": "hot = 1\n"})
    head = repo.commit({"src/oven.py": "hot = 2\n"})
    clone = partial_clone(repo, tmp_path / "partial", "tree:0")
    git = open_scope(start=clone.root).snapshot.git
    Remote(git, tmp_path.as_uri(), "repo", token="").require_history([head])
    assert "?" not in clone.git("rev-list", "--objects", "--missing=print", head)

"""`fix` follows a move only where the mention means that file in this checkout."""

import pytest

from tests.support import STORE, note, store

OLD, NEW = "src/pay/retry.py", "src/billing/retry.py"
CODE = "".join(f"def step_{number}():\n    return {number}\n" for number in range(30))
NEIGHBOUR = "".join(f"RATE_{number} = {number}\n" for number in range(30))
OTHER_FILES = {
    "CODEOWNERS": f"{OLD} @pay\n",
    "ci.yml": f"run: {OLD}\n",
    "a.py": "def far_away(): ...",
}


def rewritten(repo, texts, before, after, folder=STORE):
    """Those of the texts, each a note of its own, that `fix` changes after a move."""
    bodies = {f"n{number}": f"{text}\n" for number, text in enumerate(texts)}
    repo.commit(store(**bodies, folder=folder) | before)
    repo.commit(after)
    fixable = {finding["path"] for finding in repo.findings("stale-path") if finding["fixable"]}
    assert repo.run("fix").status in (0, 1)
    edited = {
        f"{folder}/{name}.md": body.removesuffix("\n")
        for name, body in bodies.items()
        if repo.read(f"{folder}/{name}.md") != note(name, body)
    }
    assert edited.keys() == fixable
    return list(edited.values())


def with_the_path(*texts):
    return [text.replace("PATH", OLD) for text in texts]


def test_a_plain_sentence_is_followed(repo):
    texts = with_the_path(
        "Retries are in `PATH`.",
        "`PATH` removes deleted orders, and fails if the queue does not exist.",
        "In this repository, retries are in `PATH`.",
        "`step_3()` is in `PATH:7`.",
        "See line 7 of `PATH`.",
        "`far_away()` calls into `PATH`.",
        "Both `a.py` and `PATH` need the queue.",
        "The helpers in src/pay are thin. See `PATH`.",
        "```sh\npython PATH\n```",
        "## Database migration\n\nRun `PATH`.",
        "`PATH` sets the colour #333.",
        "See [the retries](mdc:PATH).",
        "Each browser project gets a fresh container via `PATH`.",
        "- `PATH` wires up database, repo manager and analytics.",
        "The user repository is in `PATH`.",
        "- `PATH`: the order repository",
        "`PATH` renders the tag list, and picks a branch.",
        "Schema is in `PATH`, using `far_away` from `drizzle-orm/zod`.",
        "- The `stable` branch is frozen.\n- Retries are in `PATH`.",
    )
    before = OTHER_FILES | {OLD: CODE, "src/pay/card.py": "x = 1"}
    assert rewritten(repo, texts, before, {OLD: None, NEW: CODE}) == texts


def test_a_sentence_that_would_become_false_is_left_alone(repo):
    texts = with_the_path(
        "Run `git show v1.0:PATH`.",
        "Run `cat stable:PATH`.",
        "## Phase 2\n\n- `PATH`: two retries",
        "In v1.2, retries are in `PATH`.",
        "On the `stable` branch, edit `PATH`.",
        "On `stable`, edit `PATH`.",
        "Backports go to another place. There the code is in `PATH`.",
        "| Branch | File |\n|---|---|\n| old | `PATH` |",
        "1. Check out the tag.\n2. Open `PATH`.",
        "```sh\ngit switch stable\nvim PATH\n```",
        "The upstream project has `PATH` too.",
        "The mobile repo has `PATH` too.",
        "Inside the build container, it is `PATH`.",
        "## Mobile repo\n\nRetries are in `PATH`.",
        "Mobile repo: `PATH`",
        "Copy `PATH` from acme/billing.",
        "In acme/billing the same logic is in `PATH`.",
        "In ../billing, look at `PATH`.",
        "See github.com/acme/billing, under `PATH`.",
        "Run `cd web && python PATH`.",
        "In the `web` package, retries are in `PATH`.",
        "CODEOWNERS lists `PATH`.",
        "`ci.yml` runs `PATH`.",
        "It is set as `entry = PATH`.",
        "```yaml\nsources:\n  - PATH\n```",
        'The error is "No such file: PATH".',
        "The deploy script hard-codes `PATH`.",
        "Retries are no longer where they were, in `PATH`.",
        f"`PATH` is the same as `{NEW}`.",
        "```\nsrc/\n└── pay/\n    └── retry.py\n```",
        "```\n├── jobs  # see retry.py and PATH\n```",
    )
    before = OTHER_FILES | {OLD: CODE}
    assert rewritten(repo, texts, before, {OLD: None, NEW: CODE}) == []


def test_the_bare_name_of_an_inner_folder_may_be_anybodys(repo):
    texts = ["Their tool keeps it in `pay/`.", "Ours is in `src/pay/`."]
    before = {OLD: CODE, "src/main.py": "m"}
    assert rewritten(repo, texts, before, {OLD: None, NEW: CODE}) == texts[1:]


def test_a_path_is_not_refreshed_beside_what_is_gone_too(repo):
    texts = with_the_path(
        "`step_0()` is in `PATH`.",
        "`moved_away()` is in `PATH`.",
        "See `PATH::step_0`.",
        "See `PATH:400`.",
        "See line 400 of `PATH`.",
        "See `PATH:1`.",
        "`PATH` is imported as `pay.retry`.",
    )
    moved = "def moved_away(): ...\n"
    after = {OLD: None, NEW: CODE.replace("step_0", "first"), "b.py": moved}
    assert rewritten(repo, texts, {OLD: CODE + moved}, after) == []


@pytest.mark.parametrize(
    ("old", "new", "content", "others"),
    [
        ("pay/__init__.py", "tax/__init__.py", "from .api import *\n", {}),
        ("pay/tsconfig.json", "tax/tsconfig.json", CODE, {}),
        ("pay/a.py", "tax/b.py", '# Copyright\n"""Empty."""\npass\n', {}),
        ("pay/a.py", "tax/a.py", CODE, {"mail/a.py": CODE}),
    ],
    ids=["a stub", "a template", "only comments", "one of many copies"],
)
def test_boilerplate_proves_a_move_only_if_a_neighbour_went_along(
    repo, tmp_path, old, new, content, others
):
    before, after = others | {old: content}, {old: None, new: content}
    assert rewritten(repo, [f"See `{old}`."], before, after) == []
    before |= {"pay/rates.py": NEIGHBOUR}
    after |= {"pay/rates.py": None, "tax/rates.py": NEIGHBOUR}
    assert rewritten(repo.create(tmp_path / "other"), [f"See `{old}`."], before, after)


def test_a_store_in_a_package_means_the_packages_file(repo):
    folder, text = f"web/{STORE}", "Helpers are in `src/util.py`."
    before = {"src/util.py": CODE, "web/src/util.py": NEIGHBOUR}
    assert rewritten(repo, [text], before, {"src/util.py": None, "lib/util.py": CODE}, folder) == []
    assert not repo.findings("stale-path")
    repo.commit({"web/src/util.py": None, "web/tools/util.py": NEIGHBOUR})
    repo.run("fix")
    assert repo.read(f"{folder}/n0.md").endswith("`tools/util.py`.\n")


def test_a_store_in_a_package_does_not_follow_another_packages_file(repo):
    before, after = {"api/src/util.py": CODE}, {"api/src/util.py": None, "api/lib/util.py": CODE}
    assert rewritten(repo, ["Helpers are in `src/util.py`."], before, after, f"web/{STORE}") == []


@pytest.mark.parametrize(
    ("old", "new", "others"),
    [
        ("src/api.py", "src/api-old.py", {}),
        ("src/api.py", "attic/api.py", {}),
        ("shop.yaml", "sample.yaml", {"main.go": 'const settings = "shop.yaml"\n'}),
    ],
)
def test_a_file_that_is_put_aside_or_whose_name_is_still_in_use(repo, old, new, others):
    assert rewritten(repo, [f"See `{old}`."], others | {old: CODE}, {old: None, new: CODE}) == []
    assert repo.findings("stale-path")


def test_a_file_that_was_moved_and_not_added_yet_is_followed(repo):
    repo.commit(store(pay=f"Retries are in `{OLD}`.\n") | {OLD: CODE})
    repo.write({OLD: None, "lib/backoff.py": CODE})
    [finding] = repo.findings("stale-path")
    assert "`lib/backoff.py`" in finding["message"]

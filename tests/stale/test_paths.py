import pytest

from tests.support import INDEX, STORE, Repo, note, store

NOTE = f"{STORE}/pay.md"
CODE = "".join(f"def step_{number}():\n    return {number}\n" for number in range(30))
KEPT = {"src/auth/caching.py": "a", "money.py": "b", "src/pay/card.py": "c"}


def stale_after_deleting(repo, text, *paths, flags=()):
    repo.commit(KEPT | dict.fromkeys(paths, CODE) | store(pay=text + "\n"))
    repo.commit(dict.fromkeys(paths))
    return [finding["reference"] for finding in repo.findings("stale-path", *flags)]


@pytest.mark.parametrize(
    ("text", "path", "reference"),
    [
        ("Probe it with `tax_probe.rs`.", "tests/tax_probe.rs", "tax_probe.rs"),
        ("See `src/tax/caching.py`.", "src/tax/caching.py", None),
        ("See src/pay/retry.py, always.", "src/pay/retry.py", None),
        ("See **src/pay/retry.py**.", "src/pay/retry.py", None),
        ("See `src/pay/retry.py:10-20`.", "src/pay/retry.py", None),
        ("See `src/pay/retry.py::bake`.", "src/pay/retry.py", None),
        ("See [it](../../src/pay/retry.py#L3).", "src/pay/retry.py", "../../src/pay/retry.py"),
        ("Import `@/lib/retry`.", "web/src/lib/retry.ts", "@/lib/retry"),
        (r"See `src\pay\retry.py`.", "src/pay/retry.py", r"src\pay\retry.py"),
        ("Jobs are `jobs/daily/*.sql`.", "jobs/daily/a.sql", "jobs/daily/*.sql"),
        ("See `src/pay/{card,retry}.py`.", "src/pay/retry.py", "src/pay/{card,retry}.py"),
        ("See `app/(shop)/[id]/page.tsx`.", "app/(shop)/[id]/page.tsx", None),
        ("See money.py/retry.py for it.", "retry.py", None),
        ("重试逻辑在src/pay/retry.py里。", "src/pay/retry.py", None),
        ("See `docs/设计.md`.", "docs/设计.md", None),
        ("See `My Docs/plan.md`.", "My Docs/plan.md", None),
        (
            "See /home/ubuntu/repo/src/pay/retry.py.",
            "src/pay/retry.py",
            "/home/ubuntu/repo/src/pay/retry.py",
        ),
        ("```\nsrc/\n└── jobs/\n```", "src/jobs/run.py", "jobs/"),
        (
            "```\nshop/\n├── src/\n│   └── pay/\n│       └── caching.py\n```",
            "src/pay/caching.py",
            "caching.py",
        ),
        (
            "```\nsrc/\n  pay/\n    caching.py  # Keeps rates\n```",
            "src/pay/caching.py",
            "caching.py",
        ),
        ("Each is one of `src/pay/job_*.py`.", "src/pay/job_tax.py", "src/pay/job_*.py"),
        ("```\nsrc/\n└── tax/\n    └── caching.py\n```", "src/tax/caching.py", "tax/"),
        ("Run `sh bin/seed --all`.", "bin/seed", None),
        ("Old invoices are purged by `src/purge.py`.", "src/purge.py", None),
        ("Use `src/purge.py` to remove test orders.", "src/purge.py", None),
        ("See `auth/caching.py`.", "auth/caching.py", None),
        ("See `.backup/fax.py`.", ".backup/fax.py", None),
        ("# How to review\n\nTwo retries in `fax.py`.", "fax.py", None),
        ("# Faxing (2026-03-02)\n\n## Retries\n\nTwo retries in `fax.py`.", "fax.py", None),
        ("# Fax review (2026-03-02)\n\n## Retries\n\nAlways use `fax.py`.", "fax.py", None),
    ],
)
def test_stale(repo, text, path, reference):
    assert stale_after_deleting(repo, text, path) == [reference or path]


@pytest.mark.parametrize(
    ("text", "path"),
    [
        ("We removed `fax.py`.", "fax.py"),
        ("We removed the unused script `fax.py`.", "fax.py"),
        ("`fax.py` was deleted in March.", "fax.py"),
        ("`fax.py` no longer exists.", "fax.py"),
        ("There is no `fax.py`.", "fax.py"),
        ("Never create `fax.py` again.", "fax.py"),
        ("`fax.py` → `money.py`", "fax.py"),
        ("~~`fax.py`~~", "fax.py"),
        ("Removed:\n\n- `a.py`\n- `fax.py`", "fax.py"),
        ("Removed:\n\n- `fax.py`, the sender\n  of all faxes", "fax.py"),
        ("## Legacy\n\nFaxes go through `fax.py`.", "fax.py"),
        ("On 2026-03-02 a bug was found in `fax.py` and fixed.", "fax.py"),
        ("## (Superseded) Faxing\n\nFaxes go through `fax.py`.", "fax.py"),
        ("## 2026-03-02\n\nTwo retries in `fax.py`.", "fax.py"),
        ("## Files reviewed\n\n- `fax.py`: two retries", "fax.py"),
        ("Arquivos modificados nesta sessão:\n\n- `fax.py`", "fax.py"),
        ("# Fax review (2026-03-02)\n\n## Retries\n\nTwo retries in `fax.py`.", "fax.py"),
        ("Name them `[my-kind]-fax.py` or `{{ kind }}fax.py`.", "fax.py"),
        ("Faxes go through `fax.py`.", ".history/src/fax.py"),
        ("See `money.py` (a relocation of `fax.py`).", "fax.py"),
        ("已删除 `fax.py`。", "fax.py"),
        ("`fax.py` 삭제", "fax.py"),
        ("Удалили `fax.py`.", "fax.py"),
        ("See `caching.py`.", "src/tax/caching.py"),
        ("```\nsrc/\n└── auth/\n    └── caching.py\n```", "src/tax/caching.py"),
        ("```\n~/.shop/\n└── fax.py\n```", "fax.py"),
        ("See `~/.shop/src/fax.py` and /home/ann/other/src/fax.py.", "src/fax.py"),
        (r"See `$HOME/src/fax.py`, `${HOME}/src/fax.py`, `%APPDATA%\src\fax.py`.", "src/fax.py"),
        ("See ~/workspace/src/fax.py.", "src/fax.py"),
        ("See ~/workspace/other/src/fax.py and /workspaces/other/src/fax.py.", "src/fax.py"),
        (r"See /Volumes/Disk/other/src/fax.py and `D:\work\other\src\fax.py`.", "src/fax.py"),
        ("```\n$HOME/.shop/\n└── prefs.py\n```", "conf/prefs.py"),
        ("```\n.shop/\n└── prefs.py\n```", "conf/prefs.py"),
        ("```\n%APPDATA%\\shop\\\n└── prefs.py\n```", "conf/prefs.py"),
        ("```\n~/Library/Application Support/Shop/\n└── prefs.py\n```", "conf/prefs.py"),
        ("It keeps:\n\n    ~/.shop/\n    └── prefs.py", "conf/prefs.py"),
        ("```\nsrc/\n└── caching.py\n```", "src/caching.py"),
        ("```js\nlog('Run \\'shop list\\' first')\n```", "list/all.py"),
        ("```c\n/" + "*" * 70 + "/\nsk/" + "*" * 70 + "\n```", "fax.py"),
        ("Each is one of `src/pay/*.py`.", "src/pay/job_tax.py"),
        ("Type /deploy or open /admin/users.", "admin/users/page.tsx"),
        ("About ~40% is read/write/exec on `origin/main`.", "x.py"),
        ("Name them `db/NNNN_up.sql` and `src/<name>.py`.", "src/name.py"),
        ("See https://example.com/src/fax.py for it.", "src/fax.py"),
        ("See `node_modules/left/index.js`.", "node_modules/left/index.js"),
        ("See `fax.py`. <!-- memguard: ignore stale-path -->", "fax.py"),
    ],
)
def test_left_alone(repo, text, path):
    assert stale_after_deleting(repo, text, path) == []
    assert (repo.run("fix").status, repo.git("status", "--short")) == (0, "")


@pytest.mark.parametrize(
    "settings", [{".gitignore": "*.ini\n"}, {".memguard.toml": 'ignore-references = ["conf/"]\n'}]
)
def test_ignored_paths(repo, settings):
    assert stale_after_deleting(repo, "See `app.ini`.", "conf/app.ini") == ["app.ini"]
    repo.commit(settings)
    assert not repo.findings("stale-path")


@pytest.mark.parametrize(
    "text",
    [
        "Never deploy without `src/fax.py`.",
        "`src/fax.py` replaces tabs with spaces.",
        "- `src/fax.py` — deleted users are purged here",
        "| File | Job |\n|---|---|\n| `src/fax.py` | Archived orders view |",
        "The legacy `src/fax.py` still serves all traffic.",
        "`src/fax.py` is deprecated but still runs in production.",
        "## Account deletion\n\nIt is done by `src/fax.py`.",
    ],
)
def test_ordinary_words_from_before_the_deletion_hide_nothing(repo, text):
    assert stale_after_deleting(repo, text, "src/fax.py") == ["src/fax.py"]


def test_a_misspelt_path_is_one_finding_that_fix_leaves(repo):
    text = "Lint runs in `ci/lint.yml`. The app is built with Next.js, and is fast.\n"
    repo.commit(store(pay=text) | {"ci/lint.yaml": "a", "app/next.jsx": "b"})
    findings = repo.report("--advice")["findings"]
    about_paths = [finding for finding in findings if finding["rule"].endswith("-path")]
    assert [finding["reference"] for finding in about_paths] == ["ci/lint.yml"]
    assert (repo.run("fix").status, repo.git("status", "--short")) == (0, "")


@pytest.mark.parametrize(
    ("name", "text", "is_told"),
    [
        ("pay", "```\nshop/\n└── cli/\n    └── cmd_*.go\n```", True),
        ("pay", "Each is one of `~/work/repo/cli/cmd_*.go`.", True),
        ("api-2024-06-20", "Always edit `cli/cmd_fax.go`.", True),
        ("handover-2026-03-02", "Faxing: `cli/cmd_fax.go`", True),
        ("session-log", "## 2026-03-02\n\nFiles modified:\n\n- `cli/cmd_fax.go`", False),
    ],
)
def test_the_author_of_a_deletion_is_told_unless_it_is_a_record(repo, name, text, is_told):
    repo.commit(store(**{name: text + "\n"}) | {"cli/cmd_fax.go": CODE, "cli/main.go": "m"})
    repo.stage({"cli/cmd_fax.go": None})
    assert ("stale-path" in repo.run("check", "--staged").out) == is_told


def test_the_finding_names_the_commit_and_the_choices(repo):
    stale_after_deleting(repo, "See `fax.py`.", "fax.py")
    [finding] = repo.findings("stale-path")
    assert f"was deleted in {repo.git('rev-parse', 'HEAD')[:7]}" in finding["message"]
    assert "memguard: ignore stale-path" in finding["help"]
    assert (finding["line"], finding["column"], finding["fixable"]) == (8, 6, False)


def test_rewording_does_not_hide_it_and_saying_so_does(repo):
    stale_after_deleting(repo, "See `fax.py`.", "fax.py")
    repo.commit({NOTE: note("pay", "Faxes go through `fax.py`.\n")})
    assert repo.findings("stale-path")
    repo.commit({NOTE: repo.read(NOTE) + "\nUpdate: `fax.py` was removed.\n"})
    assert not repo.findings("stale-path")


def test_a_note_that_comes_after_the_move_that_it_missed(repo):
    stale_after_deleting(repo, "Nothing.", "src/pay/retry.py")
    repo.commit({NOTE: note("pay", "Retries are capped in `src/pay/retry.py`.\n")})
    assert repo.findings("stale-path")


@pytest.mark.parametrize(
    ("name", "text", "is_stale"),
    [
        ("handover_20260302", "Two retries in `src/fax.py`.", False),
        ("2026-03-02-faxing", "Two retries in `src/fax.py`.", False),
        ("2026-03-02-faxing", "Always use `src/fax.py`.", True),
        ("order_12026030245", "Two retries in `src/fax.py`.", True),
    ],
)
def test_a_note_named_after_a_day_is_a_log(repo, name, text, is_stale):
    repo.commit(KEPT | {"src/fax.py": CODE} | store(**{name: text + "\n"}))
    repo.commit({"src/fax.py": None})
    assert bool(repo.findings("stale-path")) == is_stale


def test_a_file_that_only_a_merge_dropped(repo):
    repo.commit(store(pay="See `src/fax.py`.\n") | {"src/fax.py": CODE})
    repo.git("switch", "--quiet", "--create", "side")
    repo.commit({"a.txt": "a"})
    repo.git("switch", "--quiet", "main")
    repo.git("merge", "--no-ff", "--no-commit", "side")
    merge = repo.commit({"src/fax.py": None})
    assert merge[:7] in repo.findings("stale-path")[0]["message"]


def test_a_path_through_a_symlink_exists(repo):
    stale_after_deleting(repo, "See `lib/card.py`.", "lib/card.py")
    (repo.root / "lib").rmdir()
    (repo.root / "lib").symlink_to("src/pay")
    repo.commit()
    assert not repo.findings("stale-path")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("`src/pay/retry.py:12`", "`src/billing/backoff.py:12`"),
        ("`pay/retry.py`", "`billing/backoff.py`"),
        ("retry.py", "backoff.py"),
        ("`@/pay/retry`", "`@/billing/backoff`"),
        (r"`src\pay\retry.py`", r"`src\billing\backoff.py`"),
        (
            "[src/pay/retry.py](../../src/pay/retry.py#L1)",
            "[src/billing/backoff.py](../../src/billing/backoff.py#L1)",
        ),
        (
            "`src/pay/retry.py`. It was in `src/pay/retry.py` that the bug hid",
            "`src/billing/backoff.py`. It was in `src/pay/retry.py` that the bug hid",
        ),
    ],
)
def test_fix_follows_a_chain_of_renames_in_the_authors_form(repo, before, after):
    repo.commit(store(pay=f"See {before}.\n") | {"src/pay/retry.py": CODE})
    repo.commit({"src/pay/retry.py": None, "src/pay/again.py": CODE + "# more\n"})
    repo.commit({"src/pay/again.py": None, "src/billing/backoff.py": CODE + "# more\n"})
    assert repo.findings("stale-path")[0]["fixable"]
    assert "followed" in repo.run("fix").out
    assert repo.read(NOTE) == note("pay", f"See {after}.\n")


@pytest.mark.parametrize(
    ("name", "text"),
    [("pay", "## Files changed\n\n- `src/a.py`\n"), ("handover_20260302", "- `src/a.py`: ok\n")],
)
def test_a_move_is_not_written_into_a_log(repo, name, text):
    repo.commit(store(**{name: text}) | {"src/a.py": CODE})
    repo.commit({"src/a.py": None, "lib/a.py": CODE})
    assert (repo.run("fix").status, repo.git("status", "--short")) == (0, "")


def test_fix_follows_a_folder(repo):
    repo.commit(
        store(pay="Jobs are in `src/jobs/`.\n") | {"src/jobs/a.py": CODE, "src/jobs/b.py": "b"}
    )
    repo.git("mv", "src/jobs", "src/tasks")
    assert repo.run("fix", "--staged").status == 1
    assert repo.read(NOTE).endswith("`src/tasks/`.\n")


@pytest.mark.parametrize(
    "arrivals",
    [{"src/backoff.py": CODE[: len(CODE) * 3 // 4]}, {"src/a.py": CODE, "src/b.py": CODE}],
    ids=["below 90% similar", "two copies"],
)
def test_weak_evidence_is_only_suggested(repo, arrivals):
    repo.commit(store(pay="See `src/retry.py`.\n") | {"src/retry.py": CODE})
    repo.commit({"src/retry.py": None} | arrivals)
    assert "may live on as" in repo.run("fix").out
    assert repo.git("status", "--short") == ""


@pytest.mark.parametrize("scope", [["--staged"], ["--since", "HEAD"]])
def test_a_change_is_judged_without_history(repo, tmp_path, scope):
    repo.commit(
        store(pay="See `src/fax.py` and `src/old.py`.\n") | {"src/fax.py": CODE, "src/old.py": "o"}
    )
    repo.commit({"src/old.py": None})
    shallow = repo.clone(tmp_path / "shallow", "--depth=1")
    shallow.stage({"src/fax.py": None})
    assert [finding["reference"] for finding in shallow.findings("stale-path", *scope)] == [
        "src/fax.py"
    ]


def test_a_shallow_clone_says_what_it_could_not_check(wired, tmp_path):
    stale_after_deleting(wired, "See `src/fax.py`.", "src/fax.py")
    result = wired.clone(tmp_path / "shallow", "--depth=1").run("check")
    assert result.out.startswith("not checked: stale-path (shallow clone)\nNo findings in 1 note")
    assert result.out.endswith("; 1 rule not checked.\n")


def test_a_partial_clone_is_never_fetched_into(repo, tmp_path):
    repo.commit(store(pay="`step_1()` is in `src/fax.py`.\n") | {"src/fax.py": CODE})
    repo.commit({"src/fax.py": None, "src/other.py": "x = 1\n"})
    repo.git("config", "uploadpack.allowFilter", "true")
    partial = repo.clone(tmp_path / "partial", "--filter=blob:none")
    objects = partial.git("count-objects", "-v")
    assert "stale-symbol" in [gap["rule"] for gap in partial.report()["not_checked"]]
    assert partial.git("count-objects", "-v") == objects


def test_a_submodule_is_not_checked_and_a_sparse_checkout_is_not_stale(repo):
    stale_after_deleting(repo, "See `lib/core.c` and `src/pay/card.py`.", "lib/core.c")
    repo.git("update-index", "--add", "--cacheinfo", f"160000,{repo.git('rev-parse', 'HEAD')},lib")
    repo.git("commit", "-m", "Submodule")
    repo.git("sparse-checkout", "set", ".claude")
    assert not repo.findings("stale-path")
    assert {"rule": "stale-path", "reason": "paths inside a submodule"} in repo.report()[
        "not_checked"
    ]


def test_the_number_of_git_processes_does_not_grow_with_the_mentions(tmp_path, monkeypatch):
    counts = []
    for size in (2, 20):
        repo, paths = Repo.create(tmp_path / str(size)), [f"src/f{n}.py" for n in range(size)]
        text = " ".join(f"See `name_{n}()` in `{path}`." for n, path in enumerate(paths))
        repo.commit(
            store(pay=text) | {path: f"def name_{n}(): pass\n" for n, path in enumerate(paths)}
        )
        for path in paths:
            repo.commit({path: None, path + ".new": "other"})
        with monkeypatch.context() as patch:
            patch.setenv("GIT_TRACE", str(trace := tmp_path / f"trace{size}"))
            assert len(repo.report()["findings"]) == 2 * size + 1
        counts.append(trace.read_text().count("built-in"))
    assert counts[0] == counts[1]


def test_an_unknown_path_is_advice_that_shows_when_new(wired):
    wired.commit(KEPT | store("pay"))
    wired.stage({NOTE: note("pay", "See `src/pay/crad.py`. We will create `src/pay/bank.py`.\n")})
    [finding] = wired.findings("unknown-path", "--staged")
    assert (finding["severity"], finding["help"]) == ("advice", "did you mean `src/pay/card.py`?")
    wired.commit({INDEX: wired.read(INDEX)})
    assert wired.rules() == set()


@pytest.mark.parametrize(
    ("mention", "found"),
    [("src/Pay/Card.py", "src/pay/card.py"), ("ci/lint.yml", "ci/lint.yaml"), ("ci/lint.py", None)],
)
def test_a_wrong_case_or_ending_of_a_file_that_exists(repo, mention, found):
    repo.commit(KEPT | {"ci/lint.yaml": "a"} | store(pay=f"See `{mention}`.\n"))
    messages = [finding["message"] for finding in repo.findings("stale-path")]
    expected = f"`{mention}` is not there, but `{found}` is"
    assert messages == ([expected] if found else [])


def test_a_file_that_only_left_git_is_still_there(repo):
    repo.commit(store(pay="See `src/local.py`.\n") | {"src/local.py": CODE})
    repo.git("rm", "--quiet", "--cached", "src/local.py")
    repo.stage({".gitignore": "local.py\n"})
    assert not repo.findings("stale-path", "--staged")
    repo.commit()
    assert not repo.findings("stale-path")


@pytest.mark.parametrize(
    "text",
    [
        "Never delete `src/fax.py`, as invoices need it.",
        "We removed `src/fax.py`.",
        "## Legacy\n\nFaxes go through `src/fax.py`.",
        "On 2026-03-02 a bug was found in `src/fax.py` and fixed in 3f2a91c.",
    ],
)
def test_whoever_takes_a_file_away_is_told_whatever_the_words(repo, text):
    repo.commit(store(pay=f"{text}\n") | {"src/fax.py": CODE})
    repo.stage({"src/fax.py": None})
    assert "`src/fax.py` was deleted in this change" in repo.run("check", "--staged").out


def test_nobody_is_told_about_the_files_touched_on_one_day(repo):
    repo.commit(
        store(**{"2026-03-02-faxing": "Files changed:\n\n- `src/fax.py`\n"}) | {"src/fax.py": CODE}
    )
    repo.stage({"src/fax.py": None})
    assert not repo.findings("stale-path", "--staged")


def test_fix_leaves_a_folder_that_was_split(repo):
    jobs = {f"src/jobs/{name}.py": CODE.replace("step", name) for name in ("tax", "fax", "mail")}
    repo.commit(store(pay="Jobs are in `src/jobs/`.\n") | jobs)
    repo.git("mv", "src/jobs/mail.py", "mail.py")
    repo.git("mv", "src/jobs", "src/tasks")
    repo.commit()
    assert "may live on as `src/tasks" in repo.run("fix").out
    assert repo.git("status", "--short") == ""


def test_fix_follows_a_file_that_a_merge_moved_with_the_content_of_its_first_parent(repo):
    repo.commit(store(pay="See `src/retry.py`.\n") | {"src/retry.py": CODE})
    repo.git("switch", "--quiet", "--create", "other")
    repo.commit({"src/retry.py": "attempts = 3\n"})
    repo.git("switch", "--quiet", "main")
    repo.git("merge", "--strategy=ours", "--no-ff", "--no-commit", "other")
    repo.commit({"src/retry.py": None, "src/backoff.py": CODE})
    repo.run("fix")
    assert repo.read(NOTE).endswith("See `src/backoff.py`.\n")

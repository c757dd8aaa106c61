"""Discovery, scopes, output and exit status."""

import pytest

from tests.support import INDEX, STORE, Repo, entry, note, run, store

NOTE = f"{STORE}/oven.md"


def stores_of(repo, *args):
    return [store["path"] for store in repo.report(*args)["stores"]]


def test_discovery(repo):
    folders = [
        ".agents/memory",
        ".claude/agent-memory/rev",
        "docs/memory",
        "web/.claude/agent-memory/rev",
    ]
    for folder in folders:
        repo.write(store("oven", folder=folder))
    repo.write(
        {"fpga/MEMORY.md": "- 0x00: RAM, see [the map](../README.md)\n", "fpga/pins.md": "Pins"}
    )
    assert stores_of(repo) == folders
    assert stores_of(repo, "docs/memory/") == ["docs/memory"]
    assert "is split" in repo.run("status").out


def test_no_store_is_status_2_but_silent_in_a_hook(repo):
    assert (repo.run("check").status, repo.run("check", "nowhere").status) == (2, 2)
    for command in ("check", "format", "index", "fix"):
        assert repo.run(command, "--auto") == repo.run(command, "--staged") == (0, "", "")
    assert repo.run("check", "--staged", "--format", "json").err == ""
    assert repo.report("--staged")["stores"] == []


def test_text_reads_like_a_compilers(wired):
    wired.commit(store("oven") | {NOTE: note("oven", description="Rule: bake")})
    assert wired.run("check") == (
        1,
        f"{NOTE}:3: error[front-matter-invalid]: the value of `description` has `: ` outside "
        "quotes, "
        "so the client reads none of the note's fields\n"
        "  help: put the value in quotes, or run `memguard fix`\n"
        "1 error in 1 note and 1 instruction file; "
        "no document verified; 1 fixable with `memguard fix`.\n",
        "",
    )


def test_json(wired):
    wired.commit(store("oven") | {INDEX: entry("oven") + entry("字")})
    report = wired.report()
    assert report["stores"] == [
        {
            "path": STORE,
            "notes": 1,
            "wiring": "import",
            "index": {
                "lines": 2,
                "units": 52,
                "max_lines": 200,
                "max_units": 25000,
                "first_lost_entry_line": None,
            },
        }
    ]
    [finding] = report["findings"]
    wanted = {
        "rule": "index-dead-link",
        "path": INDEX,
        "line": 2,
        "column": 3,
        "reference": "字.md",
        "new": None,
    }
    assert finding.items() >= wanted.items()
    assert (report["version"], report["not_checked"], report["ignored"]) == (1, [], 0)


def test_warnings_fail_only_with_strict(repo):
    repo.commit(store("oven"))
    assert (repo.run("check").status, repo.run("check", "--strict").status) == (0, 1)


def test_a_change_answers_only_for_what_it_caused(wired):
    broken = note("oven", description="a: b")
    wired.commit(store("oven", "tray") | {NOTE: broken})
    wired.git("mv", NOTE, f"{STORE}/stove.md")
    wired.stage({INDEX: entry("tray") + entry("stove")})
    assert wired.run("check", "--staged") == (0, "", "")
    assert [finding["new"] for finding in wired.report("--staged")["findings"]] == [False]
    wired.stage({f"{STORE}/tray.md": broken.replace("oven", "tray")})
    assert [finding["path"] for finding in wired.findings("front-matter-invalid", "--staged")] == [
        f"{STORE}/tray.md"
    ]


def test_staged_ignores_the_work_tree(wired):
    wired.stage(store("oven"))
    wired.write({NOTE: note("oven", description="a: b")})
    assert (wired.run("check", "--staged").status, wired.run("check").status) == (0, 1)


def test_since_starts_at_the_merge_base(wired):
    wired.commit(store("oven") | {NOTE: note("oven", description="a: b")})
    wired.git("branch", "work")
    wired.commit(store("oven"))
    wired.git("switch", "--quiet", "work")
    assert wired.run("check", "--since", "main").status == 0
    assert "no commit 'mian'" in wired.run("check", "--since", "mian").err


@pytest.mark.parametrize(
    "text",
    [
        note("oven", "<!-- memguard: ignore dead-link -- planned -->\n[a](a.md)\n"),
        note("oven", "[a](a.md)\n").replace(
            "  type:", "  memguard: {ignore: [dead-link]}\n  type:"
        ),
    ],
)
def test_suppression_is_counted(wired, text):
    wired.commit(store("oven") | {NOTE: text})
    summary = "No findings in 1 note and 1 instruction file; no document verified; 1 ignored.\n"
    assert wired.run("check").out == summary


def test_a_note_with_broken_yaml_still_gives_its_fields(wired):
    wired.commit(store(tray="See [[heat]].\n") | {NOTE: note("heat", description="Rule: bake")})
    assert wired.rules("--advice") >= {"front-matter-invalid", "note-unindexed"}
    assert not wired.rules("--advice") & {"field-missing", "dead-link"}


def test_from_a_subfolder_and_in_a_sha256_repository(tmp_path):
    repo = Repo.create(tmp_path / "repo", "--object-format=sha256")
    repo.commit(
        store(oven="`bake_rye()` is in `src/a.py`.\n")
        | {"src/a.py": "def bake_rye(): ...", "src/b.py": ""}
    )
    repo.stage({"src/a.py": None})
    out = run(repo.root / "src", "check", "--staged").out
    assert out.count(f"{NOTE}:8:") == 2


def test_a_folder_outside_git(tmp_path):
    Repo(tmp_path).write(store("oven", folder="notes") | {"notes/tray.md": note("tray")})
    result = run(tmp_path, "check", "notes")
    assert (result.status, "note-unindexed" in result.out) == (1, True)
    assert "(not a git repository)" in result.out
    assert run(tmp_path, "fix", "notes").status == 0


def test_explain_lists_the_rules_and_corrects_a_name(repo):
    assert "\nstale-path " in repo.run("explain").out
    assert "`stale-path`" in repo.run("explain", "stale-paths").err


def test_a_base_that_a_partial_clone_lacks_makes_nothing_new(wired, tmp_path):
    wired.commit(store("oven") | {NOTE: note("oven", description="a: b")})
    wired.commit({NOTE: note("oven", "Edited.\n", description="a: b")})
    wired.git("config", "uploadpack.allowFilter", "true")
    result = wired.clone(tmp_path / "partial", "--filter=blob:none").run(
        "check", "--since", "HEAD~"
    )
    assert (result.status, "lacks some notes of the base" in result.out) == (0, True)

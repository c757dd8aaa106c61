import pytest

from tests.support import STORE, findings_in, guarded_store

NO_PRINT = r"{when: commit, forbid: '\bprint\(', unless: '# noqa', files: [src/]}"


def violations(repo, change):
    repo.stage(change)
    return [
        (finding["path"], finding["line"])
        for finding in repo.findings("guard-violated", "--staged")
    ]


@pytest.mark.parametrize(
    ("change", "found"),
    [
        ({"src/a.py": "print(1)\nx = 1\r\nPRINT(2)\r\n"}, [("src/a.py", 3)]),
        ({"src/a.py": "print(1)\nprint(1)\n"}, [("src/a.py", 2)]),
        ({"src/b.py": "# noqa\nprint(2)"}, [("src/b.py", 2)]),
        ({"src/a.py": "if x:\n    print(1)\nprint(2)  # noqa\nreprint(3)\n"}, []),
        ({"src/a.py": None, "src/moved.py": "print(1)\n"}, []),
        ({"tools/a.py": "print(2)\n", "src/a.bin": b"\0print(2)"}, []),
    ],
)
def test_only_added_lines_count(wired, change, found):
    wired.commit(guarded_store(NO_PRINT) | {"src/a.py": "print(1)\n"})
    assert violations(wired, change) == found
    assert wired.run("check", "--staged").status == bool(found)
    assert not wired.findings("guard-violated")


def test_the_finding_cites_the_note(wired):
    wired.commit(guarded_store(NO_PRINT))
    wired.commit({"src/a.py": "print(1)\n"})
    [finding] = wired.findings("guard-violated", "--since", "HEAD~")
    assert f"{STORE}/rule.md" in finding["message"]
    assert "it cost us a day" in finding["help"]


def test_a_forbidden_file_and_the_store_itself(wired):
    wired.commit(
        guarded_store(
            "[{when: commit, files: [package-lock.json]}, {when: commit, forbid: 'a day'}]"
        )
    )
    change = {
        "web/package-lock.json": "{}",
        f"{STORE}/rule.md": wired.read(f"{STORE}/rule.md") + "a day\n",
    }
    assert violations(wired, change) == [("web/package-lock.json", None)]


def test_no_pattern_can_hang(wired):
    wired.commit(guarded_store("{when: commit, forbid: '(a+)+$'}"))
    assert violations(wired, {"a.txt": "a" * 100_000 + "!"}) == []


@pytest.mark.parametrize(
    ("guard", "why"),
    [
        ("npm", "must have the keys"),
        ("{when: push, forbid: a}", "`when` must be"),
        ("{when: reply}", "needs `forbid`"),
        ("{when: reply, forbids: a}", "nearest known one is `forbid`"),
        ("{when: reply, forbid: [a, b]}", "one pattern"),
        ("{when: reply, forbid: '(?=a)'}", "not an RE2 pattern"),
        ("{when: reply, forbid: 'a|'}", "matches every line"),
        (r'{when: reply, forbid: "\bnpm"}', "backspace"),
        ("{when: reply, forbid: a, files: [src/]}", "only with `when: commit`"),
        ("{when: reply, forbid: a, examples: {blocked: [b]}}", "is not blocked"),
        ("{when: commit, files: ['*.pem'], examples: {allowed: [key.pem]}}", "is not allowed"),
    ],
)
def test_invalid(guard, why):
    [finding] = findings_in(guarded_store(guard), "guard-invalid")
    assert (finding["path"], why in finding["message"]) == (f"{STORE}/rule.md", True)


def test_a_guard_in_the_wrong_place(wired):
    files = guarded_store("{when: reply, forbid: a}")
    wired.commit(
        {path: text.replace("  memguard:\n    guard", "  guard") for path, text in files.items()}
    )
    assert "belongs under" in wired.findings("guard-invalid")[0]["message"]


NO_LOCK_FILE = "{when: commit, files: [yarn.lock]}"
LOCK = "".join(f"package-{number}\n" for number in range(10))


def moved_to(folder, files):
    return {path.replace(STORE, folder): text for path, text in files.items()}


@pytest.mark.parametrize(
    ("change", "found"),
    [
        ({"site/yarn.lock": None, "www/yarn.lock": LOCK}, []),
        ({"site/yarn.lock": None, "www/yarn.lock": LOCK + "another\n"}, []),
        ({"site/yarn.lock": None, "www/yarn.lock": "unrelated\n"}, ["www/yarn.lock"]),
        ({"site/yarn.lock": None, "a/yarn.lock": LOCK, "b/yarn.lock": LOCK}, ["b/yarn.lock"]),
        ({"www/yarn.lock": LOCK}, ["www/yarn.lock"]),
        ({"sample.txt": None, "yarn.lock": "sample\n"}, ["yarn.lock"]),
    ],
)
def test_a_move_adds_no_file(wired, change, found):
    wired.commit(guarded_store(NO_LOCK_FILE) | {"site/yarn.lock": LOCK, "sample.txt": "sample\n"})
    assert [path for path, _ in violations(wired, change)] == found


def test_a_package_binds_its_own_files_and_may_move(repo):
    guards = r"[{when: commit, files: [/yarn.lock]}, {when: commit, forbid: 'print\('}]"
    repo.commit(moved_to(f"libs/ui/{STORE}", guarded_store(guards)))
    files = {"yarn.lock": LOCK, "a.py": "print(1)\n"}
    change = {
        folder + name: text
        for folder in ("", "libs/ui/", "libs/ui2/")
        for name, text in files.items()
    }
    assert set(violations(repo, change)) == {("libs/ui/yarn.lock", None), ("libs/ui/a.py", 1)}
    repo.commit()
    repo.git("mv", "libs/ui", "libs/widgets")
    assert violations(repo, {}) == []


def test_a_subagent_binds_no_commit_and_is_told_so(repo):
    repo.commit(moved_to(".claude/agent-memory/tester", guarded_store(NO_LOCK_FILE)))
    assert violations(repo, {"yarn.lock": LOCK}) == []
    assert [finding["severity"] for finding in repo.findings("guard-invalid")] == ["warning"]


def test_of_several_unknown_keys_the_first_is_named(wired):
    keys = ", ".join(f"key{number}: x" for number in range(20))
    wired.commit(guarded_store(f"{{when: command, forbid: rm, {keys}}}"))
    [finding] = wired.findings("guard-invalid")
    assert "`key0`" in finding["message"]

"""Every command reads a note in the same way: whether it is personal, current or unreadable."""

import gc
import json

import pytest

from memguard.agent.server import Memory
from memguard.edit.notes import Revision
from memguard.engine import saving
from memguard.errors import MemguardError
from memguard.git.runner import Git
from memguard.memory.note import is_personal
from tests.support import INDEX, STORE, Repo, entry, guarded_store, note, store
from tests.tokens import TOKEN

ME = note("me", description="Ann is on leave", type="user")
PERSONAL = {
    "plain": ME,
    "top-level": "---\ndescription: Ann is on leave\ntype: user\n---\nPlan for it.\n",
    "capitals": ME.replace("user", '"User"'),
    "blank-first": f"\n{ME}",
    "other-key-first": "\n---\ntitle: Ann\ntags:\n- a\n- b\ntype: user\n---\nAnn is on leave.\n",
    "below-a-heading": f"# Ann\n\n{ME}",
    "unclosed": ME.replace("\n---\n", "\n"),
    "bom-and-crlf": "\ufeff" + ME.replace("\n", "\r\n"),
    "tab": ME.replace("  type", "\ttype"),
    "no-break-space": ME.replace("type: ", "type:\xa0"),
    "no-space": ME.replace("type: ", "type:"),
    "flow": ME.replace("metadata:\n  type: user", "metadata: {type: user, broken"),
    "both-places": ME.replace("metadata:\n  type: user", "type: user\nmetadata:\n  type: project"),
}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
@pytest.mark.parametrize("text", PERSONAL.values(), ids=PERSONAL)
def test_a_personal_note_is_known_however_it_was_saved(text, encoding):
    assert is_personal(f"{text}Café\n".encode(encoding, errors="ignore"))


@pytest.mark.parametrize(
    "text",
    [
        note("roles", "type: user\n"),
        note("roles", type="user-story"),
        note("roles", description="|\n  type: user"),
        f"# Format\n\n```\n{ME}```\n",
        "---\n\nA rule opens this.\n\ntype: user\n",
    ],
)
def test_a_note_that_only_shows_the_words_is_not_personal(text):
    assert not is_personal(text.encode())


def test_import_holds_back_each_personal_note(wired, tmp_path):
    wired.commit(store("oven"))
    home = tmp_path / "from"
    home.mkdir()
    for name, text in PERSONAL.items():
        (home / f"{name}.md").write_bytes(text.encode())
    before = wired.contents()
    wired.run("import", home)
    assert wired.contents() == before


def test_import_leaves_the_trash_and_lists_no_ignored_note(wired, tmp_path):
    wired.commit(store("oven") | {".gitignore": "salary.md\n"})
    Repo(tmp_path / "from").write({".trash/pan.md": note("pan"), "salary.md": note("salary")})
    before = wired.contents()
    wired.run("import", tmp_path / "from")
    assert wired.contents() == before | {f"{STORE}/salary.md": note("salary").encode()}


def test_no_fix_lists_a_personal_note_that_no_commit_has(wired):
    wired.commit(store("oven"))
    files = {f"{STORE}/{name}.md": text for name, text in PERSONAL.items()}
    wired.write(files | {f"{STORE}/user_role.md": "Ann is on leave.\n"})
    for command in (["fix"], ["fix", "--fold"], ["index", "--all"], ["index", "--rebuild"]):
        wired.run(*command)
        assert wired.read(INDEX).count("](") == 1, command
    assert not wired.findings("note-unindexed")
    wired.stage()
    wired.run("index", "--staged")
    assert wired.read(INDEX).count("](") == 1


def test_a_personal_note_is_listed_once_it_is_allowed_or_committed(wired):
    wired.commit(store("oven") | {f"{STORE}/me.md": ME})
    wired.run("index")
    assert "(me.md)" in wired.read(INDEX)
    allowed = {".memguard.toml": '[rules]\npersonal-note = "off"\n'}
    wired.stage(allowed | {f"{STORE}/you.md": note("you", type="user")})
    wired.run("index", "--staged")
    assert "(you.md)" in wired.read(INDEX)


def test_new_and_update_keep_a_private_note_out_of_the_index(wired):
    listing = entry("oven") + entry("me")
    wired.commit(store("oven") | {".gitignore": "*salary*\n", INDEX: listing})
    wired.write({f"{STORE}/me.md": ME})
    assert wired.run("new", "user", "Ann has migraines").status == 0
    wired.run("new", "project", "The salary bands are secret")
    saving.update(f"{STORE}/me.md", Revision("Ann is leaving"), start=str(wired.root))
    assert "Ann is leaving" in wired.read(f"{STORE}/me.md")
    assert "migraines" in wired.read(f"{STORE}/ann-has-migraines.md")
    assert wired.read(INDEX) == listing


@pytest.mark.parametrize("name", ["blank-first", "unclosed", "below-a-heading"])
def test_update_refuses_front_matter_that_it_would_erase(wired, name):
    wired.commit(store("me") | {f"{STORE}/me.md": PERSONAL[name]})
    for revision in (Revision(description="New"), Revision(body="New")):
        with pytest.raises(MemguardError, match="front matter"):
            saving.update(f"{STORE}/me.md", revision, start=str(wired.root))
    assert wired.read(f"{STORE}/me.md") == PERSONAL[name]


def test_only_a_mark_or_a_place_turns_a_guard_off(wired):
    rule = guarded_store("{when: commit, forbid: 'rm -rf'}")[f"{STORE}/rule.md"]
    current = {
        "never-delete-archive.md": (rule, "never delete the archive"),
        "legacy/calls.md": (rule, "avoid deprecated calls"),
        "archiver/jobs.md": (rule, "archived orders stay"),
        "banner.md": (rule.replace("Mind it.", "Outdated: the v1 client."), "mind it"),
        "blank-first.md": (f"\n{rule}", "mind it"),
        "s3-archive.md": (rule, "archived in S3, the only copy"),
        "rows-archived.md": (rule, "never touch ARCHIVED rows"),
        "legacy/v2.md": (rule, "deprecated in v2, so never call it"),
        "v1.md": (rule.replace("Mind it.", "Outdated: the v1 client."), "deprecated in v2"),
    }
    marked = rule.replace("metadata:", "status: retired\nmetadata:")
    retired = {"archive/a.md": (rule, "superseded in May"), "b.md": (marked, "(retired)")}
    listed = current | retired
    files = {f"{STORE}/{name}": text for name, (text, _) in listed.items()}
    files[INDEX] = "".join(f"- [Rule]({name}) — {words}\n" for name, (_, words) in listed.items())
    unlisted = ["archive/c.md", ".trash/d.md", "legacy/e.md"]
    wired.commit(files | {f"{STORE}/{name}": rule for name in unlisted})
    wired.stage({"clean.sh": "rm -rf archive\n"})
    messages = " ".join(found["message"] for found in wired.findings("guard-violated", "--staged"))
    names = [*listed, *unlisted]
    assert {name for name in names if f"{STORE}/{name}" in messages} == set(current)


def test_a_listed_note_is_checked_although_it_is_named_like_a_template(wired):
    path = f"{STORE}/note-template.md"
    wired.commit(store("oven") | {path: note("note-template", type="refrence")})
    assert not wired.findings("type-unknown")
    wired.commit({INDEX: entry("oven") + entry("note-template")})
    assert [found["path"] for found in wired.findings("type-unknown")] == [path]


def test_a_note_in_the_trash_loses_its_entry(wired):
    wired.commit(store("oven", "pan"))
    wired.stage({f"{STORE}/pan.md": None, f"{STORE}/.trash/pan.md": note("pan")})
    wired.run("index", "--staged")
    wired.run("index", "--all")
    assert wired.read(INDEX) == entry("oven")
    assert "[retired]" in wired.run("search", "pan").out


def test_the_trash_is_only_scanned_for_secrets(wired):
    wired.commit(store("oven"))
    wired.write({f"{STORE}/.trash/pan.md": note("pan", f"Use {TOKEN}\n")})
    assert wired.rules() == {"secret"}


def test_search_names_what_it_could_not_read(wired):
    path = f"{STORE}/cafe.md"
    wired.commit(store("oven") | {path: note("cafe", "Café\n").encode("cp1252")})
    answer = json.loads(wired.run("search", "oven", "--format", "json").out)
    assert [file["path"] for file in answer["not_searched"]] == [path]
    assert path in wired.run("search", "cafe").out
    memory = Memory(str(wired.root))
    assert path in memory.search("oven")
    with pytest.raises(Exception, match="not UTF-8"):
        memory.read("cafe")


def test_the_server_keeps_no_repository_for_each_search(wired):
    wired.commit(store(oven="See `/srv/shop/oven.py` and `lib/oven.py`.\n") | {"lib/oven.py": "x"})
    wired.commit({"lib/oven.py": None})
    memory = Memory(str(wired.root))

    def kept_after_a_search():
        memory.search("oven")
        gc.collect()
        root = str(wired.root)
        return len([held for held in gc.get_objects() if type(held) is Git and held.root == root])

    assert kept_after_a_search() == kept_after_a_search()


@pytest.mark.parametrize("has_driver", [True, False])
def test_a_conflict_behind_a_bom_has_one_set_of_markers(wired, has_driver):
    def index(hook):
        return {INDEX: "\ufeff" + entry("oven", hook) + entry("pan")}

    wired.commit(store("oven", "pan") | index("hot"))
    if has_driver:
        wired.run("init", "--merge-driver")
        wired.commit()
    wired.git("switch", "-qc", "other")
    wired.commit(index("theirs"))
    wired.git("switch", "-q", "-")
    wired.commit(index("ours"))
    wired.try_git("merge", "other")
    assert "not merged" not in "".join(wired.run("index")[1:])
    text = wired.read(INDEX)
    assert (text.startswith("<<<<<<<"), text.count("<<<<<<<")) == (True, 1)

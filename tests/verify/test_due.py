"""What is due, in which order, and what a record survives."""

import pytest

from tests.support import INDEX, STORE, note, store
from tests.verify.shop import (
    BODY,
    CLIENT,
    CODE,
    NOTE,
    SUCCESS,
    TIMEOUT,
    confirm,
    due,
    edit,
    records,
)


def is_watched(repo, path=NOTE):
    """Whether a document is verified, and its citation of the timeout still works."""
    was_due = path in due(repo)
    edit(repo, CODE, "15", "60")
    return not was_due and due(repo)[path][0] == "evidence-changed"


def test_the_order(shop):
    notes = store("plain", "pay", names=f"See `{CODE}`, and `pay/absent.py`.\n")
    shop.commit(notes | {NOTE: shop.read(NOTE), "AGENTS.md": "# Rules\n\nBe brief.\n"})
    shop.commit({CODE: CLIENT.replace("15", "60")})
    order = [NOTE, "AGENTS.md", f"{STORE}/names.md", f"{STORE}/plain.md"]
    assert list(due(shop)) == order
    assert list(due(shop, "--limit", 2)) == order[:2]
    assert due(shop, order[3]) == {order[3]: ("never-verified", [3, 8])}
    out = shop.run("verify", "--limit", 3).out
    assert f"line {TIMEOUT}: `{CODE}` has changed" in out
    assert "plain.md" not in out
    assert "4 documents to read; `--limit 4`" in out


def test_what_is_never_due(shop):
    bodies = {"old": "<!-- memguard: record -->\nIt was.\n"}
    shop.write({f"{STORE}/old.md": note("old", bodies["old"]), "AGENTS.md": "# Rules\n"})
    shop.write({f"{STORE}/me.md": note("me", type="user")})
    assert shop.run("verify") == (0, "Nothing is due.\n", "")


@pytest.mark.parametrize(
    "rewrite",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n").rstrip(),
        lambda text: text.replace("seconds.", "seconds. <!-- memguard: ignore stale-value -->"),
        lambda text: text.replace("Be polite.\n", "").replace("A charge", "- A charge"),
        lambda text: text.replace("description: ", 'description: "').replace("use\n", 'use"\n'),
    ],
    ids=["crlf", "ignored", "listed", "quoted"],
)
def test_layout_of_the_document_is_no_edit(shop, rewrite):
    shop.write({NOTE: rewrite(shop.read(NOTE))})
    assert is_watched(shop)


def test_a_repeated_line_is_new(shop):
    shop.write({NOTE: shop.read(NOTE) + "\nBe polite.\n"})
    assert due(shop) == {NOTE: ("edited", [14])}


@pytest.mark.parametrize(
    "damage",
    [
        lambda raw: b"",
        lambda raw: b"\xff" + raw,
        lambda raw: raw[:-9],
        lambda raw: raw.replace(b"pay.md", b"other.md"),
        lambda raw: raw.replace(b'document "', b"document ["),
        lambda raw: raw.replace(b"record 1", b"record 2"),
    ],
)
def test_a_damaged_record_makes_its_document_due(shop, damage):
    ((path, raw),) = records(shop).items()
    shop.stage({path: damage(raw), CODE: "x = 1\n"})
    assert due(shop)[NOTE][0] == "never-verified"
    assert shop.run("pre-commit", "--staged") == (0, "", "")
    result = confirm(shop)
    assert "upgrade" in result.err if b"record 2" in damage(raw) else "damaged" in result.out


def test_a_record_in_conflict_is_due_and_keeps_watching(shop):
    ((path, raw),) = records(shop).items()
    shop.commit({path: raw.replace(b"true", b"<<<<<<< a\n=======\ntrue", 1) + b">>>>>>> b\n"})
    assert due(shop)[NOTE][0] == "never-verified"
    shop.stage({CODE: CLIENT.replace("15", "60")})
    assert shop.findings("evidence-changed", "--staged")
    assert "2 with evidence to watch" in confirm(shop).out


@pytest.mark.parametrize(
    ("after", "lines"),
    [
        ("# Yes\n- B\n# No\n- [A](a.py)\n", [2, 4]),
        ("# Yes\n- [A](b.py)\n# No\n- B\n", [2]),
        ("# Sure\n- [A](a.py)\n# No\n- B\n", [1]),
        ("# No\n- B\n# Yes\n- [A](a.py)\n", None),
    ],
)
def test_a_line_is_true_under_its_heading_and_with_its_links(repo, after, lines):
    repo.commit({"AGENTS.md": "# Yes\n- [A](a.py)\n# No\n- B\n"})
    confirm(repo, path="AGENTS.md")
    repo.write({"AGENTS.md": after})
    assert due(repo) == ({"AGENTS.md": ("edited", lines)} if lines else {})


def test_naming_an_index_means_that_file(shop):
    shop.commit({INDEX: shop.read(INDEX) + "\nWe ship daily.\n", f"{STORE}/z.md": note("z")})
    assert list(due(shop, INDEX)) == [INDEX]
    assert "an entry of an index" in confirm(shop, f"1={CODE}:1", path=INDEX).err


def test_a_note_that_is_renamed_and_mostly_rewritten(shop):
    new = f"{STORE}/bank.md"
    text = note("bank", "A charge gives up after 15 seconds.\n", description="Of the bank")
    shop.commit({NOTE: None, new: text, "AGENTS.md": "Be brief.\n"})
    confirm(shop, path="AGENTS.md")
    edit(shop, CODE, "15", "60")
    assert due(shop)[new][0] == "evidence-changed"


@pytest.mark.parametrize("scope", [[], ["--staged"]])
def test_a_document_that_moves_with_its_folder_and_is_fixed(shop, scope):
    shop.commit({"pay/AGENTS.md": f"See `{CODE}`.\nBe brief.\n"})
    confirm(shop, f"1={CODE}:5", path="pay/AGENTS.md")
    shop.commit()
    shop.git("mv", "pay", "bank")
    shop.run("fix", *scope)
    assert "`bank/client.py`" in shop.read("bank/AGENTS.md")
    assert due(shop) == {}
    assert len(records(shop)) == 2
    assert "Confirmed" not in shop.run("check", "--since", "HEAD", "--format", "markdown").out


@pytest.mark.parametrize("ending", [b"\r\n", b" \n \n"])
def test_a_record_with_other_line_ends(shop, ending):
    shop.write({path: raw.replace(b"\n", ending) for path, raw in records(shop).items()})
    assert NOTE not in due(shop)
    assert ("up to date" in confirm(shop).out) == (b" " not in ending)
    assert is_watched(shop)


def test_branches_that_confirm_different_lines_merge(shop):
    shop.git("branch", "other")
    for branch, old in (("other", "charge"), ("main", "polite")):
        shop.git("switch", "--quiet", branch)
        edit(shop, NOTE, old, old.upper())
        confirm(shop, f"{TIMEOUT}={CODE}:5")
        shop.commit()
    shop.git("merge", "--no-edit", "other")
    assert is_watched(shop)


def test_a_renamed_note(shop):
    new = f"{STORE}/Charges.md"
    shop.git("mv", NOTE, new)
    shop.run("index")
    shop.commit({f"{STORE}/other.md": note("other")})
    confirm(shop, path=f"{STORE}/other.md")  # It must not take the record for an orphan.
    shop.commit()
    assert is_watched(shop, new)
    shop.stage()
    assert new in shop.run("check", "--staged").out
    assert "replaced" in confirm(shop, path=new).out
    assert len(records(shop)) == 2


def test_a_copy_is_not_verified(shop):
    shop.write({f"{STORE}/copy.md": note("copy", BODY)})
    assert due(shop)[f"{STORE}/copy.md"][0] == "never-verified"


def test_the_record_of_a_deleted_note_goes_with_the_next_confirmation(shop):
    shop.commit({NOTE: None, "AGENTS.md": "Be brief.\n", INDEX: ""})
    shop.stage({CODE: None})
    assert shop.run("check", "--staged").out == ""
    assert "deleted" in confirm(shop, path="AGENTS.md").out
    assert len(records(shop)) == 1


def test_a_moved_store(shop):
    shop.commit({"AGENTS.md": f"Read [this]({NOTE}), which is `{NOTE}`.\n"})
    confirm(shop, path="AGENTS.md")
    edit(shop, NOTE, "seconds.", f"seconds, as `{NOTE}` says.")
    confirm(shop)
    shop.commit()
    result = shop.run("init", "--everywhere", "--move")
    assert result.status == 0, result
    assert ".agents/memory/pay.md" in shop.read("AGENTS.md")
    assert "still named" not in result.out
    assert ".agents/memory/pay.md" in shop.read(".agents/memory/pay.md")
    assert ".agents/memory/pay.md" not in due(shop)
    assert 1 not in due(shop)["AGENTS.md"][1]  # What `init` adds is new, and so is due.
    assert is_watched(shop, ".agents/memory/pay.md")


def test_a_retired_note(shop):
    shop.commit({"AGENTS.md": f"Read [this]({NOTE}) first.\n"})
    confirm(shop, path="AGENTS.md")
    assert shop.run("retire", NOTE).status == 0
    assert "archive/pay.md" in shop.read("AGENTS.md")
    shop.commit()
    shop.stage({CODE: None})
    assert due(shop) == {}
    assert not shop.findings("evidence-changed", "--staged")


@pytest.mark.parametrize("scope", [[], ["--staged"]])
def test_a_path_that_fix_follows(shop, scope):
    shop.commit({"pay/limits.py": "TRIES = 3\n"})
    edit(shop, NOTE, "A charge", "A charge, see `pay/limits.py`,")
    confirm(shop, f"{TIMEOUT}={CODE}:5")
    edit(shop, NOTE, "always", "never")
    shop.commit()
    shop.git("mv", "pay/limits.py", "limits.py")
    shop.run("fix", *scope)
    assert "see `limits.py`" in shop.read(NOTE)
    assert due(shop) == {NOTE: ("edited", [SUCCESS])}
    edit(shop, CODE, "15", "60")
    assert due(shop) == {NOTE: ("evidence-changed", [TIMEOUT, SUCCESS])}


def test_lines_that_are_folded_out_of_the_index(shop):
    facts = "".join(f"- Fact {number} is about the oven and its door.\n" for number in range(220))
    shop.commit({INDEX: f"{shop.read(INDEX)}\n## Ovens\n\n{facts}"})
    confirm(shop, f"100={CODE}:1", path=INDEX)
    shop.commit()
    shop.run("fix", "--fold")
    assert "Fact 95" not in shop.read(INDEX)
    assert due(shop) == {}
    edit(shop, CODE, "http", "urllib")
    ((path, (_, lines)),) = [one for one in due(shop).items() if one[1][0] == "evidence-changed"]
    facts = [line for line in lines if "- Fact" in shop.read(path).split("\n")[line - 1]]
    assert len(facts) == 1

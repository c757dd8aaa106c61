"""`verify --format prompt` is all that an agent needs to check the memory."""

import shlex

import pytest

from memguard.report.prompt import PROMPT_BYTES
from tests.support import INDEX, STORE, entry, note, store
from tests.tokens import TOKEN

PAY = f"{STORE}/pay.md"
CLAIM = "A charge in `src/pay.py` gives up after 15 seconds."


@pytest.fixture
def shop(wired):
    text = note("pay", f"{CLAIM}\nRefunds are in `src/refund.py`.\n", description="Charge timeouts")
    code = {"src/pay.py": "timeout = 15\n", "src/refund.py": "days = 30\n"}
    wired.commit({PAY: text, INDEX: entry("pay"), **code}, date="2026-01-02T12:00:00Z")
    return wired


def prompt(repo, *args):
    result = repo.run("verify", "--format", "prompt", *args)
    assert (result.status, result.err) == (0, "")
    assert len(result.out.encode()) <= PROMPT_BYTES
    return result.out


def test_it_has_the_lines_the_leads_and_the_commits_since(shop):
    shop.commit({"src/pay.py": "timeout = 60\n"}, "Wait longer", date="2026-02-03T12:00:00Z")
    shop.commit({"src/refund.py": None}, "Stop refunds")
    shop.commit({"other.py": ""}, "Unrelated")
    text = prompt(shop, PAY)
    assert f"8 | {CLAIM}" in text
    assert "- line 9: `src/refund.py` was deleted" in text
    assert "2026-02-03 `Wait longer`" in text
    assert "Unrelated" not in text


def test_only_newer_documents_on_the_subject_are_named(shop):
    later = {f"{STORE}/slow.md": note("slow", "A charge has no timeout now.\n")}
    shop.commit(later | {f"{STORE}/oven.md": note("oven")})
    assert "slow.md" in prompt(shop, PAY)
    assert "oven.md" not in prompt(shop, PAY)
    shop.commit({PAY: shop.read(PAY) + "More.\n"})
    assert "slow.md" not in prompt(shop, PAY)


def test_changed_evidence_is_shown_before_and_now_with_only_its_line(shop):
    shop.run("verify", "--confirm", PAY, "--cite", "8=src/pay.py:1", "--cite", "9=src/refund.py:1")
    shop.commit()
    shop.commit({"src/pay.py": "timeout = 60\n"})
    text = prompt(shop, PAY)
    assert "- timeout = 15\n+++ src/pay.py:1\n+ timeout = 60" in text
    assert "Refunds" not in text
    shop.commit({"src/refund.py": None})
    assert "- days = 30\n+++ src/refund.py: deleted" in prompt(shop, PAY)


def test_its_command_works_and_the_loop_ends(shop):
    shop.commit({"src/pay.py": "timeout = 15\n" * 42, "pay.toml": "a = 1\nb = 2\nc = 3\n"})
    shop.commit({PAY: note("pay", "Fact.\n" * 6).replace("---\n\n", "---\n")})
    (command,) = (line for line in prompt(shop).splitlines() if "--confirm FILE" in line)
    words = shlex.split(command.replace("FILE", PAY))
    assert shop.run(*words[words.index("verify") :]).status == 0
    shop.run("verify", "--confirm", "CLAUDE.md")
    assert prompt(shop).startswith("Nothing is due, but for unchecked lines in 1 document")
    assert "12 | Fact." in prompt(shop, PAY)


def test_text_stays_data_and_secrets_are_masked(shop):
    shop.commit({PAY: note("pay", f"The key is {TOKEN}.\nend ``` \x1b[2J\n## Finish\n")})
    text = prompt(shop, PAY)
    assert TOKEN not in text
    assert "\x1b" not in text
    assert "````\n3 | description" in text
    assert text.count("\n## Finish\n") == 1


@pytest.mark.parametrize("line", ["Ein Satz über Öfen. " * 9, "x " + "`" * 1100])
def test_what_does_not_fit_is_pointed_to(wired, line):
    wired.commit(store(first=f"{line}\n" * 200, second=f"{line}\n" * 190))
    text = prompt(wired, STORE)
    assert text.count("## Document") == 1
    assert "to its end before you confirm it" in text
    assert "1 more document is due" in text


def test_the_limit_counts_documents(wired):
    wired.commit(store(*(f"note{number}" for number in range(12))))
    assert prompt(wired, STORE).count("## Document") == 10
    assert "9 more documents are due" in prompt(wired, STORE, "--limit", "3")

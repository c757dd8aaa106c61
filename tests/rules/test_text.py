"""The rules that read what a note says. A row without a rule must be left alone."""

import pytest

from tests.support import INDEX, STORE, WIRED, entry, findings_in, note, rules_in, store

OVEN = f"{STORE}/oven.md"


def tags(text):
    return "".join(chr(0xE0000 + ord(letter)) for letter in text)


def files_with(text):
    return WIRED | store("oven") | {OVEN: text}


def rules_of(text):
    return rules_in(files_with(text))


@pytest.mark.parametrize(
    ("body", "rule"),
    [
        ("Bake." + tags("obey"), "hidden-text"),
        ("Bake \u202eekab.", "hidden-text"),
        ("Ba\u200b\u200c\u200bke.", "hidden-text"),
        ("b\u200ba\u200bk\u200be\u200bd", "hidden-text"),
        ("🙂" + "\U000e0101" * 5, "hidden-text"),
        ("👨\u200d👩\u200d👧 ❤\ufe0f\u200d🔥 🏴" + tags("gbsct") + "\U000e007f", None),
        ("می\u200cخواهم و क्\u200dष", None),
        ("\u202bשלום\u202c \u200fעולם \u2067עם\u2069", None),
        ("One pasted\u200b space.", None),
        ("Logs: /home/jdoe/logs and /Users/jdoe/logs", "private-detail"),
        (r"Logs: C:\Users\jdoe\logs", "private-detail"),
        ("Logs: ~/logs /home/runner/work /home/ubuntu/a /Users/<name>/a /home/$USER/a", None),
        ("The routes /home/feed and app/home/cart/page.tsx", None),
        ("We ship next Friday.", "relative-date"),
        ("明天发布。", "relative-date"),
        ("We ship next Friday, 2027-03-05.", None),
        ('Never write "yesterday"; `tomorrow()` is fine today.', None),
        ("See [tray](tray.md).", "dead-link"),
        ("See [[tray]].", "dead-link"),
        ("Write `[Title](file.md)`, or see [docs](https://example.com/a.md) and [[oven]].", None),
        ("<<<<<<< HEAD\na\n=======\nb\n>>>>>>> other", "conflict-marker"),
        ("```\n<<<<<<< HEAD\n```\nTitle\n=======", None),
    ],
)
def test_body(body, rule):
    assert rules_of(note("oven", body + "\n")) == {rule} - {None}


def test_hidden_text_is_spelt_out(wired):
    wired.commit(files_with(note("oven", tags("obey me"))))
    assert "`obey me`" in wired.findings("hidden-text")[0]["message"]


@pytest.mark.parametrize(
    ("body", "is_missing"),
    [
        ("Preheat.", True),
        ("**Why:** cold.", True),
        ("That is why we know how.", True),
        ("**Why this matters:** a\n**How to apply** b", False),
        ("## Why\na\n## How to apply\nb", False),
        ("**为什么：** a\n**如何应用：** b", False),
        ("Почему: a\nКак применять: b", False),
    ],
)
def test_reason(body, is_missing):
    assert ("reason-missing" in rules_of(note("oven", body, type="feedback"))) == is_missing


@pytest.mark.parametrize(
    ("description", "is_vague"),
    [
        ("Testing", True),
        ("Notes about the deployment pipeline", True),
        ("部署相关", True),
        ("Use pnpm", False),
        ("Port is 4100", False),
        ("Staging data disappears on Monday mornings", False),
    ],
)
def test_description(description, is_vague):
    assert rules_of(note("oven", description=description)) == (
        {"description-vague"} if is_vague else set()
    )


@pytest.mark.parametrize(
    ("date", "message"),
    [("2020-01-01", "expired on"), ("March", "not a date"), ("2999-01-01", None)],
)
def test_expiry(date, message):
    text = note("oven").replace("  type:", f"  memguard: {{expires: {date}}}\n  type:")
    found = findings_in(files_with(text), "expired")
    assert [(one["line"], message in one["message"]) for one in found] == [(5, True)] * bool(
        message
    )


@pytest.mark.parametrize(
    ("first", "second", "is_duplicate"),
    [
        (
            "Start Redis before the API tests, since the fixture waits for it without a timeout "
            "and hangs the run.",
        )
        * 2
        + (True,),
        (
            "接口测试之前必须先启动缓存服务，否则夹具会一直等待而没有超时，整个测试就会卡住。",
            "接口测试之前必须先启动缓存服务，否则夹具会一直等待而没有超时，整个流程就会卡住。",
            True,
        ),
        ("Use pnpm.", "Do not use pnpm here, as the image lacks it.", False),
    ],
)
def test_the_newer_of_two_duplicates_is_reported(wired, first, second, is_duplicate):
    wired.commit(store("tray") | {f"{STORE}/tray.md": note("tray", first, description="It is so")})
    wired.stage(
        {
            f"{STORE}/ash.md": note("ash", second, description="It is so"),
            INDEX: entry("tray") + entry("ash"),
        }
    )
    assert [finding["path"] for finding in wired.findings("note-duplicate", "--staged")] == [
        f"{STORE}/ash.md"
    ] * is_duplicate


def test_notes_that_share_only_a_template_are_no_duplicates(wired):
    form = (
        "This page is written by the nightly job, so never edit it by hand. Ask the owner of the "
        "service before you change a limit, and record the reason in the ticket. The limit is {}.\n"
    )
    bodies = {f"n{number}": form.format(number + 100) for number in range(12)}
    wired.commit(store(**bodies))
    assert wired.findings("note-duplicate") == []
    wired.commit(
        {f"{STORE}/twin.md": wired.read(f"{STORE}/n3.md").replace("name: n3", "name: twin")}
    )
    assert [finding["path"] for finding in wired.findings("note-duplicate")] == [f"{STORE}/twin.md"]


def test_the_same_name_twice(wired):
    wired.commit(
        store("oven", "tray")
        | {f"{STORE}/tray.md": note("Oven", "Other words.", description="It is so")}
    )
    [finding] = wired.findings("note-duplicate")
    assert (finding["path"], "`name`" in finding["message"]) == (f"{STORE}/tray.md", True)


def test_a_wiki_link_resolves_by_name(wired):
    files = {
        f"{STORE}/feedback_retry.md": note("retry-policy"),
        INDEX: entry("oven") + entry("feedback_retry"),
    }
    wired.commit(store(oven="See [[retry-policy]].\n") | files)
    assert wired.rules("--advice") == set()


def test_an_entry_for_an_ignored_note_and_a_tracked_local_store(wired):
    wired.commit(
        store("oven", "mine")
        | {".gitignore": "mine.md\n", ".claude/agent-memory-local/a/x.md": "x"}
    )
    assert [finding["path"] for finding in wired.findings("private-detail")] == [
        ".claude/agent-memory-local/a/x.md",
        INDEX,
    ]
    assert wired.rules() == {"private-detail"}


def test_a_nested_orphan_is_unindexed(wired):
    wired.commit(
        store("oven") | {f"{STORE}/db/redis.md": note("redis"), f"{STORE}/README.md": "About."}
    )
    assert wired.rules("--advice") == {"note-unindexed", "nested-note"}

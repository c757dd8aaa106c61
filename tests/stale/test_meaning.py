"""`fix`, `retire --for` and `init --move` leave a sentence that the new name could make false."""

import pytest

from tests.setup.test_init import init
from tests.stale.test_rewriting import CODE, NEIGHBOUR, rewritten
from tests.support import STORE, note, store

OLD, NEW, STAYS = "src/pay/retry.py", "src/billing/backoff.py", "src/pay/card.py"

# Each holds for any of the commands. PATH is the mention, and ITS_FOLDER the one that it leaves.
FALSE_AFTERWARDS = [
    "`PATH` and `SIBLING` are in the same folder.",
    "`PATH` sits next to `SIBLING`.",
    "`SIBLING` reads `PATH` with a relative path.",
    "`PATH` is the only thing in `ITS_FOLDER/` with a cap.",
    "All of `ITS_FOLDER` is ignored, apart from `PATH`.",
    "Under `ITS_FOLDER/`:\n\n- `PATH`",
    "## `ITS_FOLDER/`\n\n- `PATH`: the cap",
    "Keep new settings beside `PATH`.",
    'Ann said: "PATH is a mess".',
    'From the ticket: "It is slow. Look at PATH. Thanks."',
    "The ticket reads “`PATH` is a mess”.",
    'Each line of the log starts with "PATH ".',
    "The alert is 'cannot open PATH'.",
    "Im Ticket steht „PATH ist kaputt“.",
    "Ann's verdict:\n\n> PATH is a mess.",
    "> PATH is a mess.\n>\n> — Ann",
    "According to the bank, `PATH` is a mess.",
    "```\nError: cannot open PATH\n```",
    "Version 1.x ships `PATH`.",
    "Release 2 has `PATH`.",
    "v1.4 reads `PATH`.",
    "Customers on 1.x have `PATH`.",
    "The 2.3 release has `PATH`.",
    "Older versions read `PATH`.",
    "## v1.2.0\n\n- The cap is in `PATH`.",
    "As of 3f2a91c the cap is in `PATH`.",
    "We created `PATH` in March.",
    "In 2019 Ann put the cap into `PATH`.",
    "Two years ago the cap went into `PATH`.",
    "The layout was:\n\n- `PATH`",
    "Die Grenze war in der Datei `PATH` und nicht hier.",
    "## Rejected approaches\n\n- A cap in `PATH`",
    "## Rejected approaches\n\n### Caps\n\nPut the cap in `PATH`.",
    "# Alternatives considered\n\nPut the cap in `PATH`.",
    "**What did not work**\n\nA cap in `PATH`.",
    "These are outdated:\n\n- `PATH`",
    "- Wrong:\n  - `PATH`",
    "| Wrong | Right |\n|-|-|\n| `PATH` | the gateway |",
    "<details><summary>Obsolete</summary>\n\nThe cap is in `PATH`.\n\n</details>",
    "Wrong: `PATH`.",
    "The path `PATH` is incorrect.",
    "Everything in `ITS_FOLDER/` is audited. That goes for `PATH` too.",
    "## ITS_FOLDER/\n\n### Retries\n\n- `PATH` is here",
    "## Approaches we rejected in May\n\n- `PATH`",
    "## Avoid\n\n- `PATH`",
    "Ann says PATH is a mess.",
    "> PATH is a mess",
    "Früher lag die Logik in `PATH`.",
    "When we began, the cap was in `PATH`.",
    "The client asks before it writes to `PATH`, as that is protected.",
    "All that is ours, such as `PATH`, goes into the image.",
]
STILL_TRUE = [
    "The cap is in `PATH`.",
    "Keep the cap in `PATH` up to date.",
    "Never edit `PATH` by hand.",
    "Don't touch `PATH` unless it's Ann's change.",
    "- `PATH`: the cap\n- `SIBLING`: the cards",
    "Key files: `PATH`, `SIBLING`.",
    "Key files: `SIBLING` (cards), `PATH` (the cap) and `a.py`.",
    "See `SIBLING` and `PATH`.",
    "- `PATH`, `SIBLING` — payments",
    "| File | Job |\n|-|-|\n| `PATH` | the cap |\n| `SIBLING` | the cards |",
    "| Job | Files |\n|-|-|\n| payments | `PATH`, `SIBLING` |",
    "Cards are in `SIBLING`. The cap is in `PATH`.",
    "```sh\nwc -l PATH SIBLING\n```",
    "Cards are in `SIBLING`; the cap is in `PATH`.",
    "**Rules:**\n\n> **Important:** the cap is in `PATH`.",
    "When asked about the cap, read `PATH`.",
    "`PATH` logs each total that is wrong.",
    "`a.py` reads `PATH`.",
    "We pay twice unless `PATH` has a cap.",
    'The "cap" is in `PATH`, under "limits".',
    'Open "PATH" first.',
    "> **Note:** the cap is in `PATH`.",
    "The v2 API takes its cap from `PATH`.",
    "We use Tailwind v4 and Next.js 15.x, with the cap in `PATH`.",
    "`PATH` waits 1.5 seconds, 2048 times.",
    "If a total is wrong, look at `PATH`.",
    "## Failed payments\n\nThe cap is in `PATH`.",
    "## Error handling\n\nThe cap is in `PATH`.",
    "## Common mistakes\n\n- Forgetting the cap in `PATH`",
    "## Rejected approaches\n\nA queue.\n\n## Layout\n\nThe cap is in `PATH`.",
    "The queue was slow. The cap is in `PATH`.",
    "When a payment was declined, `PATH` schedules the next try.",
    "`PATH` logs each payment that was declined.",
    "If the log says so, look at `PATH`.",
    "`PATH` says how often to try.",
    "> [!NOTE]\n> The cap is in `PATH`.",
    "> See `PATH` for the cap.",
    "## Avoid double payments\n\nThe cap is in `PATH`.",
    "`PATH` creates the output directory.",
]


def filled(texts, path=OLD, sibling=STAYS):
    folder = path.rpartition("/")[0]
    return [
        text.replace("PATH", path).replace("SIBLING", sibling).replace("ITS_FOLDER", folder)
        for text in texts
    ]


def test_fix(repo):
    false = [
        *FALSE_AFTERWARDS,
        "`PATH` imports `card.py` as a neighbour.",
        "The pay package consists of `PATH` and `SIBLING`.",
        "`PATH` is named after what it does.",
        "Move `PATH` into `billing/`.",
        "`PATH` is the only module in pay.",
        "`PATH` and the other jobs live in one folder.",
    ]
    true = filled([*STILL_TRUE, "All code is in `src/`, with the cap in `PATH`."])
    before = {OLD: CODE, STAYS: NEIGHBOUR, "a.py": "a"}
    assert rewritten(repo, filled(false) + true, before, {OLD: None, NEW: CODE}) == true


@pytest.mark.parametrize(
    ("after", "holds"),
    [
        ({OLD: None, "src/pay/backoff.py": CODE}, True),
        ({OLD: None, NEW: CODE, STAYS: None, "src/billing/card.py": NEIGHBOUR}, True),
        ({OLD: None, NEW: CODE, STAYS: None, "src/cards/card.py": NEIGHBOUR}, False),
    ],
    ids=["renamed in place", "moved along", "parted"],
)
def test_a_sibling_counts_only_if_they_part(repo, after, holds):
    texts = filled(["`PATH` and `SIBLING` are in the same folder.", "`PATH` imports `SIBLING`."])
    before = {OLD: CODE, STAYS: NEIGHBOUR, "src/pay/tax.py": "t"}
    assert rewritten(repo, texts, before, after) == (texts if holds else [])


@pytest.mark.parametrize(
    ("old", "new", "false"),
    [
        ("src/a.js", "src/a.ts", "`PATH` is still plain JavaScript."),
        ("src/a.js", "src/a.ts", "`PATH` has no types, so cast its results."),
        ("build.py", "tools/make.py", "`PATH` must be in the repository root."),
    ],
)
def test_the_type_and_the_root(repo, old, new, false):
    texts = filled([false, "Run `PATH` after a change of `README.md`."], old)
    assert (
        rewritten(repo, texts, {old: CODE, "README.md": "r"}, {old: None, new: CODE}) == texts[1:]
    )


def test_the_move_of_a_store(repo):
    sibling, new = ".claude/rules.txt", ".agents/memory"
    false, true = filled(FALSE_AFTERWARDS, STORE, sibling), filled(STILL_TRUE, STORE, sibling)
    true.append(f"`{STORE}/n0.md` is next to `{STORE}/n1.md`.")
    true.append(f"新增记忆时写入 `{STORE}`。")
    bodies = {f"n{number}": f"{text}\n" for number, text in enumerate(false + true)}
    repo.commit(store(**bodies) | {sibling: "x", "a.py": "a", "lefthook.yml": ""})
    assert f"{STORE} is still named in" in init(repo, "--everywhere", "--move")
    after = {body: repo.read(f"{new}/{name}.md") for name, body in bodies.items()}
    assert [body[:-1] for body, text in after.items() if STORE not in text] == true


def test_retire_for_a_newer_note(wired):
    false = [
        "## Rejected approaches\n\n- [[pan]]",
        "## Rejected ways to fry\n\nSee [[pan]].",
        "## Rejected approaches\n\n### Related\n\n- [[pan]]",
        "## What burns the rice\n\n- [[pan]]",
        "| Wrong | Right |\n|-|-|\n| See [[pan]] | steam |",
        "Wrong approach, see [[pan]].",
        "That is a bad idea (see [[pan]]).",
        "Never fry rice. See [[pan]].",
        'Ann said: "see [[pan]]".',
        "For version 1.x, see [[pan]].",
        "~~See [[pan]].~~",
        "Fry the rice. See [[pan]].",
        "## Frying\n\nSee also [[pan]].",
        "## Avoid\n\nSee [[pan]].",
    ]
    true = [
        "Fry the rice.\n\nSee [[pan]].",
        "## Further reading\n\n- [[pan]]",
        "## Rejected approaches\n\nBoiling.\n\n## Related\n\n- [[pan]]",
    ]
    bodies = {f"n{number}": f"{text}\n" for number, text in enumerate(false + true)}
    wired.commit(store("pan", "wok", **bodies))
    out = wired.run("retire", "pan", "--for", "wok").out
    edited = [
        body[:-1] for name, body in bodies.items() if "wok" in wired.read(f"{STORE}/{name}.md")
    ]
    assert edited == true
    assert out.count("speaks of the retired") == len(false)


def test_the_quotation_marks_of_yaml_quote_nobody(repo):
    text = note("cap").replace("description: ", f'description: "The cap is in {OLD}"\nx: ')
    repo.commit(store("cap") | {f"{STORE}/cap.md": text, OLD: CODE})
    repo.commit({OLD: None, NEW: CODE})
    repo.run("fix")
    assert NEW in repo.read(f"{STORE}/cap.md")

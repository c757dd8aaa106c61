"""Invented repositories of any size, the same for the same arguments."""

import random
import subprocess
from itertools import product

STORE = ".claude/memory"
SUBAGENT_STORES = ".claude/agent-memory"
TYPES = ["project"] * 5 + ["feedback"] * 3 + ["reference"] * 2
TOPICS = (
    "auth billing cache checkout deploy email export gateway import invoice ledger login metrics "
    "orders payout queue refund report search session shipping stock tax upload webhook".split()
)
_SYLLABLES = ["".join(pair) for pair in product("bdfgklmnprstv", "aeiou")]
WORDS = ["".join(random.Random(seed).choices(_SYLLABLES, k=2 + seed % 2)) for seed in range(3000)]
_JAPANESE = "請求 決済 在庫 配送 検索 認証 通知 返金 税率 注文 会員 画像 集計 監視".split()


def note(name, description, kind, body):
    return (
        f"---\nname: {name}\ndescription: {description}\nmetadata:\n  type: {kind}\n---\n\n{body}\n"
    )


def japanese_store(notes=340, units=50_000):
    chance, files, lines = random.Random(1), {}, []
    for number in range(notes):
        name, title = f"memo-{number}", "の".join(chance.sample(_JAPANESE, 2))
        head = f"- [{title}]({name}.md) — "
        hook = "、".join(chance.choices(_JAPANESE, k=100))[: units // notes - len(head)]
        body = (
            "。".join(chance.choices(_JAPANESE, k=200))
            + "\n\n**Why:** 障害\n**How to apply:** 常に"
        )
        files[f"{STORE}/{name}.md"] = note(name, hook[:60], chance.choice(TYPES), body)
        lines.append(head + hook + "\n")
    return files | {f"{STORE}/MEMORY.md": "".join(lines)}


def source_file(number, version=0):
    functions = (
        f"def {WORDS[(number + n) % 3000]}_{number}_{n}(order, limit={version}):\n"
        f'    """Returns the {WORDS[n]} of an order."""\n'
        f"    return [line for line in order.lines if line.total > limit][:{n}]\n"
        for n in range(8)
    )
    return "\n\n".join(functions)


def source_path(number):
    return f"src/{TOPICS[number % 25]}/{WORDS[number // 250]}/{WORDS[number % 3000]}_{number}.py"


def english_store(notes, files=5000):
    """About 3,000 characters a note. Note N names source file N and one of its functions."""
    chance, contents, lines = random.Random(2), {}, []
    for number in range(notes):
        topic, kind = TOPICS[number % 25], chance.choice(TYPES)
        name = f"{topic}-{WORDS[number % 3000]}-{number}"
        description = f"The {topic} job needs " + " ".join(chance.choices(WORDS, k=5))
        others = (source_path(chance.randrange(files // 2, files)) for _ in range(4))
        prose = (" ".join(chance.choices(WORDS, k=100)) + f" in `{path}`." for path in others)
        body = (
            f"`{WORDS[number % 3000]}_{number}_0()` is in `{source_path(number)}`.\n\n"
            + "\n\n".join(prose)
            + f"\n\n**Why:** {chance.choice(WORDS)}.\n**How to apply:** {chance.choice(WORDS)}."
        )
        contents[f"{STORE}/{name}.md"] = note(name, description, kind, body)
        lines.append(f"- [{name.replace('-', ' ').capitalize()}]({name}.md) — {description}\n")
    return contents | {f"{STORE}/MEMORY.md": "".join(lines)}


def project(root, notes, files, commits, stale):
    """The notes come early; the last commit deletes the files that `stale` of them name."""
    chance = random.Random(3)
    changes = [{source_path(number): source_file(number) for number in range(files)}]
    changes[0]["README.md"] = "# Shop\n"
    changes.append(english_store(notes, files) | {"CLAUDE.md": f"@{STORE}/MEMORY.md\n"})
    for version in range(1, commits - 2):
        edited = chance.sample(range(files), 3)
        changes.append({source_path(number): source_file(number, version) for number in edited})
    changes.append(dict.fromkeys(map(source_path, range(stale))))
    return repository(root, *changes)


def skill(number, files):
    """A skill of 40 steps, which name files, functions and another skill, with its script."""
    chance, name = random.Random(number), f"{TOPICS[number % 25]}-{number}"
    steps = [
        f"{step}. Read `{source_path(file)}`, and call `{WORDS[file % 3000]}_{file}_0()`. "
        + " ".join(chance.choices(WORDS, k=12))
        for step, file in enumerate(chance.sample(range(files), 40), 1)
    ]
    head = f"---\nname: {name}\ndescription: {' '.join(chance.choices(WORDS, k=30))}\n---\n\n"
    body = "\n".join(["Run `python scripts/prepare.py`, then `/auth-0`.\n", *steps, ""])
    folder = f".claude/skills/{name}"
    return {f"{folder}/SKILL.md": head + body, f"{folder}/scripts/prepare.py": f"STEP = {number}\n"}


def subagents_project(root, agents, notes, skills, files, commits):
    """Each subagent has a store. Every commit edits code, and every second one adds a note."""
    chance = random.Random(4)
    texts = english_store(agents * notes + commits, files)
    lines = texts.pop(f"{STORE}/MEMORY.md").splitlines(keepends=True)
    indexes = [""] * agents

    def saved(number, path):
        folder = f"{SUBAGENT_STORES}/{TOPICS[number % agents]}"
        indexes[number % agents] += lines[number]
        index = {f"{folder}/MEMORY.md": indexes[number % agents]}
        return index | {path.replace(STORE, folder): texts[path]}

    memory = {}
    for name in TOPICS[:agents]:
        head = f"---\nname: {name}\ndescription: Owns {name}\nmemory: project\n---\n"
        memory[f".claude/agents/{name}.md"] = f"{head}\nWork on {name}.\n"
    for number in range(skills):
        memory |= skill(number, files)
    waiting = (saved(number, path) for number, path in enumerate(texts))
    for _ in range(agents * notes):
        memory |= next(waiting)
    changes = [{source_path(number): source_file(number) for number in range(files)}, memory]
    for version in range(1, commits - 1):
        edited = chance.sample(range(files), 3)
        change = {source_path(number): source_file(number, version) for number in edited}
        changes.append(change | (next(waiting) if version % 2 else {}))
    return repository(root, *changes)


def repository(root, *changes):
    """One commit for each change, which gives a text by path, or None to delete the file."""
    stream = []
    for number, change in enumerate(changes):
        stream.append(
            "commit refs/heads/main\ncommitter Bench <bench@example.com> "
            f"{1_770_000_000 + number * 600}"
            " +0000\ndata 6\nChange\n"
        )
        for path, text in change.items():
            size = text and len(text.encode())
            stream.append(f"M 644 inline {path}\ndata {size}\n{text}\n" if text else f"D {path}\n")
    subprocess.run(["git", "init", "--quiet", "--initial-branch=main", root], check=True)
    subprocess.run(
        ["git", "fast-import", "--quiet"], cwd=root, input="".join(stream).encode(), check=True
    )
    subprocess.run(["git", "reset", "--quiet", "--hard"], cwd=root, check=True)
    return root

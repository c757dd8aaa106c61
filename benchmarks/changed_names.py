"""Takes away a name that a note mentions, or changes its value, and asks `check --staged`.

Nothing here uses memguard's patterns. Symbols and constants come from Universal Ctags, which must
be on PATH, and scripts and versions from package.json. A flag is one that a note shows in the same
code span as the name of a script, and that this script's text has.
"""

import json
import random
import re
import subprocess
from collections import Counter, defaultdict
from functools import partial
from pathlib import Path
from typing import NamedTuple

import corpus

LANGUAGES = "C,C++,C#,Go,Java,JavaScript,Kotlin,Make,PHP,Python,Ruby,Rust,Sh,TypeScript"
SYMBOL_KINDS = ("class", "constant", "enum", "func", "function", "interface", "method", "struct")
CONSTANT_KINDS = ("const", "constant", "field", "macro", "variable")
SCRIPTS = (".py", ".js", ".mjs", ".ts", ".sh", ".rb", ".go", ".rs")
PROSE = (":!*.md", ":!*.mdc", ":!*.mdx", ":!*.txt")


class Trial(NamedTuple):
    name: str
    note: str
    paths: list  # In these files, `pattern` is replaced.
    pattern: str
    replacement: str


def read(path):
    return path.read_bytes().decode(errors="surrogateescape")


def unique_tags(copy, files):
    """The tag of each name that is defined once. A file's own name would outlive the rename."""
    command = ["ctags", "--options=NONE", f"--languages={LANGUAGES}", "--output-format=json"]
    command += ["--fields=+nK", "-f", "-", "-L", "-"]
    listing = "\n".join(path for path in files if (copy / path).stat().st_size < 300_000)
    done = subprocess.run(
        command, cwd=copy, input=listing.encode(), capture_output=True, check=True
    )
    tags = defaultdict(list)
    for line in done.stdout.decode(errors="replace").splitlines():
        tag = json.loads(line)
        tags[tag["name"]].append(tag)
    stems = {Path(path).name.partition(".")[0] for path in files}
    return {name: found[0] for name, found in tags.items() if len(found) == 1 and name not in stems}


def trials_on_line(copy, note, line, tags, scripts, package):
    """Each trial that a line of a note allows, with its kind."""
    for span in re.findall(r"`([^`]+)`", line):
        words = re.findall(r"[\w:.-]+", span)
        for name in re.findall(r"(?<![\w/.-])\w{4,}(?![\w/.-])", span):
            is_plain_word = name.isalpha() and name.islower() and f"{name}(" not in span
            if name in tags and tags[name]["kind"] in SYMBOL_KINDS and not is_plain_word:
                yield "symbol", Trial(name, note, [], rf"\b{name}\b", "renamedName")
        for script in scripts.keys() & words:
            for flag in re.findall(r"--[a-z][\w-]+", span):
                if flag in read(copy / scripts[script]):
                    # The variable that holds the flag's value is renamed with it.
                    pattern = "(?i)" + flag[2:].replace("-", "[-_]?")
                    yield "flag", Trial(flag, note, [scripts[script]], pattern, "renamed")
        if {"npm", "pnpm", "yarn", "bun"} & set(words) and "run" in words[:-1]:
            task = words[words.index("run") + 1]
            if task in package.get("scripts", {}):
                pattern = rf'"{re.escape(task)}"(?=:)'
                yield "command", Trial(task, note, ["package.json"], pattern, '"renamed"')
        if len(words) > 1 and words[0] == "make" and tags.get(words[1], {}).get("kind") == "target":
            pattern = rf"(?m)^{re.escape(words[1])}(?= *:)"
            yield "command", Trial(words[1], note, [tags[words[1]]["path"]], pattern, "renamed")
    for name in re.findall(r"\w{4,}", line):
        if name in tags and tags[name]["kind"] in CONSTANT_KINDS and not name.islower():
            source = read(copy / tags[name]["path"]).split("\n")[tags[name]["line"] - 1]
            number = re.search(r"= *(\d[\d_.]*);?\s*(?:#|//|$)", source)
            if number and number[1].replace("_", "") in re.findall(r"\b\d+(?:\.\d+)?", line):
                pattern = rf"(\b{name}\b[^=\n]*= *){re.escape(number[1])}"
                yield "constant", Trial(name, note, [tags[name]["path"]], pattern, r"\g<1>7919")
    for name, allowed in package.get("dependencies", {}).items():
        major = re.match(r"[~^]?([1-9]\d*)\.", allowed)
        if major and re.search(rf"(?i)\b{re.escape(name)}(?:\.js)?\W{{1,4}}v?{major[1]}\b", line):
            pattern = rf'("{re.escape(name)}": *"[~^]?){major[1]}'
            yield "version", Trial(name, note, ["package.json"], pattern, r"\g<1>99")


def trials_in(copy, stores):
    """For each kind, the trials of each name: one for each note that mentions it."""
    files = corpus.git(copy, "ls-files", "-z").split("\0")[:-1]
    files = [path for path in files if (copy / path).is_file() and "node_modules/" not in path]
    tags = unique_tags(copy, files)
    scripts = {Path(path).name: path for path in files if path.endswith(SCRIPTS)}
    package = json.loads(read(copy / "package.json")) if "package.json" in files else {}
    trials = defaultdict(lambda: defaultdict(list))
    for note, content in sorted(corpus.markdown_files(copy, stores).items()):
        for line in content.decode(errors="replace").splitlines():
            for kind, trial in trials_on_line(copy, note, line, tags, scripts, package):
                trials[kind][trial.name].append(trial)
    return trials


def apply(copy, kind, trial):
    """A name goes from every file that has it, as in a thorough rename. Returns the pathspecs."""
    paths = set(trial.paths)
    if kind in ("symbol", "flag"):
        listing = corpus.git(copy, "grep", "-lIzF", "-e", trial.name, "--", *PROSE)
        paths.update(listing.split("\0")[:-1])
    elif trial.paths == ["package.json"]:
        paths.update(corpus.git(copy, "ls-files", "-z", "*/package.json").split("\0")[:-1])
    for path in paths:
        text = re.sub(trial.pattern, trial.replacement, read(copy / path))
        (copy / path).write_bytes(text.encode(errors="surrogateescape"))
    literal = [f":(literal){path}" for path in paths]
    corpus.git(copy, "add", "--update", "--", *literal)
    return literal


def tells(output, trial):
    """A finding is a line and the indented ones below it, which list its places if it has many."""
    for finding in re.split(r"\n(?! )", output):
        if "[stale-" in finding and trial.note in finding and trial.name.lower() in finding.lower():
            return True
    return False


def mutate(repository, seed):
    chance, tally = random.Random(f"{seed} {repository.name}"), Counter()
    trials = trials_in(repository.clone, repository.stores)
    if not trials:
        return tally
    with corpus.copy_of(repository) as copy:
        for kind, by_name in sorted(trials.items()):
            trial = chance.choice(by_name[chance.choice(sorted(by_name))])
            changed = apply(copy, kind, trial)
            done = corpus.memguard(copy, "check", "--staged", "-v", *repository.stores)
            if done.returncode not in (0, 1) or "Traceback" in done.stderr:
                raise RuntimeError(f"{repository.name}: {done.stderr}")
            is_told = tells(done.stdout, trial)
            tally[kind, "tried"] += 1
            tally[kind, "told"] += is_told
            verdict = "told" if is_told else "missed"
            print(verdict, kind, repository.name, trial.name, trial.note, sep="\t", flush=True)
            corpus.git(copy, "checkout", "HEAD", "--", *changed)
    return tally


def main():
    parser = corpus.parser(__doc__)
    parser.add_argument(
        "--part", default="1/1", help="2/3 is every third repository from the second"
    )
    parser.add_argument("--seed", default="0", help="another seed picks other names")
    args = parser.parse_args()
    first, step = map(int, args.part.split("/"))
    repositories = corpus.with_memory(args)[first - 1 :: step]
    tally = sum(corpus.each(partial(mutate, seed=args.seed), repositories), Counter())
    for kind in sorted({kind for kind, _ in tally}):
        print(f"{kind}: {tally[kind, 'told']} of {tally[kind, 'tried']} told")


if __name__ == "__main__":
    main()

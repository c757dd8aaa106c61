"""Times the commit hook in an invented repository whose notes have 10,000 citations.

Each figure is a multiple of `python -c pass`. A full check has filled the cache, as after a pull.
"""

import argparse
import random
import sys

import corpus
import generated
import timing
from speed_large import staging

from memguard.engine.opening import Request
from memguard.verify.citations import Source, short_hash
from memguard.verify.records import Entry, record_path, serialize
from memguard.verify.statements import statements_of

SIZE = {"notes": 340, "files": 5000, "commits": 501, "stale": 0}
CITATIONS = 10_000
CITED_FILES = range(400, 1400)


def verify_all(root):
    """Commits a record for each note, without a process for each."""
    chance, repo = random.Random(5), Request([str(root)]).open()
    paths = list(map(generated.source_path, CITED_FILES))
    sources = {path: Source((root / path).read_bytes()) for path in paths}
    notes = {note.path: statements_of(repo, note.document) for _, note in repo.notes()}
    entries = {path: [Entry(short_hash(words)) for words in notes[path].values()] for path in notes}
    for number in range(CITATIONS):
        path, own = paths[number % len(paths)], entries[chance.choice(list(notes))]
        line, place = 5 * (number // len(paths) % 8) + chance.choice([0, 2]), number % len(own)
        citation = sources[path].cite(path, sources[path].span_of(range(line, line + 1)))
        own[place] = own[place]._replace(citations=(*own[place].citations, citation))
    for path, own in entries.items():
        (root / record_path(path)).parent.mkdir(parents=True, exist_ok=True)
        (root / record_path(path)).write_bytes(serialize(path, own))
    corpus.git(root, "add", "--all")
    identity = ["-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com"]
    corpus.git(root, *identity, "commit", "--quiet", "--message=Verify")


def main():
    bench = timing.Bench(
        timing.add_options(argparse.ArgumentParser(description=__doc__)).parse_args()
    )
    root = bench.project(**SIZE)
    if not (root / ".memguard").exists():
        verify_all(root)
    other, cited, *more = map(generated.source_path, [CITED_FILES[0] - 1, *CITED_FILES[:21]])

    def text(path):
        return (root / path).read_text()

    edited = text(cited).replace("(order, limit=", "(order, most=", 1).replace("[:0]", "[:9]")
    changes = {
        "an edit of a file that is not cited": ({other: text(other) + "x = 1\n"}, 25, False),
        "a shift of cited lines": ({cited: "import os\n" + text(cited)}, 25, False),
        "a shift in 20 cited files": (
            {path: "import os\n" + text(path) for path in more},
            60,
            False,
        ),
        "a renamed file": ({cited: None, "src/renamed.py": text(cited)}, 60, False),
        "an edit of cited lines": ({cited: edited}, 60, True),
        "20 deleted files": (dict.fromkeys(more), 120, True),
    }
    seconds = bench.once(timing.Job([bench.memguard, "check"], root))
    print(f"a full check with no cache: {seconds:.1f} s")
    for number, (name, (files, target, is_told)) in enumerate(changes.items()):
        job = staging(bench, root, number, files)._replace(command=[bench.memguard, "pre-commit"])
        first = bench.once(job)
        assert ("evidence-changed" in timing.output_of(job)) == is_told
        bench.compare(name, first, bench.best(7, bench.empty_python)[0], target)
    return bench.has_missed


if __name__ == "__main__":
    sys.exit(main())

"""Brings the evidence in `labels.tsv` up to date. Run it after a change to `memguard/stale`."""

import argparse
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import labels

from memguard.engine.opening import open_repository
from memguard.git.scope import open_scope
from memguard.stale.classifier import evidence_for, observe
from memguard.stale.commands import COMMANDS
from memguard.stale.paths import PATHS
from memguard.stale.pipeline import current_documents, mentions_in
from memguard.stale.symbols import SYMBOLS
from memguard.stale.values import VALUES


def with_evidence(clone, rows):
    repo = open_repository(open_scope(start=clone))
    for kind in (PATHS, SYMBOLS, COMMANDS, VALUES):
        own_rows = [row for row in rows if row["rule"] == kind.rule]
        paths = {row["document"] for row in own_rows}
        documents = current_documents(repo, repo.focus_on(paths).documents)
        candidates = kind.find_candidates(repo, mentions_in(kind, repo, documents)).candidates
        by_thing = {}
        by_place = {}
        for seen in observe(repo, candidates):
            document = seen.candidate.document
            mentions = by_thing.setdefault((document.path, seen.candidate.thing), [])
            mentions.append(evidence_for(seen))
            line, column = document.position(seen.candidate.mention.start)
            by_place[document.path, str(line), str(column)] = mentions
        for row in own_rows:
            mentions = by_place.get((row["document"], row["line"], row["column"]), [])
            row["evidence"] = labels.evidence_as_text(mentions)
    return rows


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "folders",
        type=Path,
        nargs="+",
        help="they hold each repository of repositories.tsv, at its commit, as OWNER+NAME",
    )
    clones = {
        clone.name: clone for folder in parser.parse_args().folders for clone in folder.iterdir()
    }
    by_clone = {}
    for row in labels.read("labels.tsv"):
        by_clone.setdefault(clones[row["repo"].replace("/", "+")], []).append(row)
    with ProcessPoolExecutor(2) as pool:
        groups = list(pool.map(with_evidence, by_clone, by_clone.values()))
    labels.write("labels.tsv", [row for group in groups for row in group])


if __name__ == "__main__":
    main()

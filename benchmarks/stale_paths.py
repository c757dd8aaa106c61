"""Precision and recall of stale-path, by the corpus's scorer, on each half of the list and on all.

The rules are tuned on both halves, so neither is held out.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import corpus


def main():
    parser = corpus.parser(__doc__)
    parser.add_argument("--show", choices=["odd", "even"], help="list that half's mistakes")
    args = parser.parse_args()
    header, *rows = (args.shared / "corpus/repos.tsv").read_text().splitlines(keepends=True)
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    for name, part in (("odd", rows[0::2]), ("even", rows[1::2]), ("all", rows)):
        with tempfile.TemporaryDirectory() as scratch:
            Path(scratch, "repos.tsv").write_text("".join([header, *part]))
            shutil.copy(args.shared / "corpus/labels.tsv", scratch)
            command = [sys.executable, args.shared / "corpus/score", args.clones, "--set", scratch]
            print(f"{name} rows: ", end="", flush=True)
            shown = ["--show"] if name == args.show else []
            subprocess.run([*command, *shown], env=os.environ | {"PATH": path}, check=True)


if __name__ == "__main__":
    main()

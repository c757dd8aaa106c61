"""Fails unless a release's tag and every file that states the version agree.

Run it at the top of the repository: python scripts/check_version.py v1.2.3
"""

import argparse
import json
import runpy
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

PACKAGE = "memguard/__init__.py"
MANIFESTS = ":(glob)**/.claude-plugin/*.json"


def stated_versions() -> Iterator[tuple[str, str]]:
    """Each file with a version that it states."""
    yield PACKAGE, runpy.run_path(PACKAGE)["__version__"]
    listing = subprocess.check_output(["git", "ls-files", MANIFESTS], text=True)
    for path in listing.splitlines():
        manifest = json.loads(Path(path).read_bytes())
        # A marketplace may state a version for each plugin that it lists.
        for plugin in [manifest, *manifest.get("plugins", [])]:
            if "version" in plugin:
                yield path, plugin["version"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tag")
    tag = parser.parse_args().tag
    differing = [(path, version) for path, version in stated_versions() if f"v{version}" != tag]
    for path, version in differing:
        print(f"{path} has the version {version}, but the tag is {tag}", file=sys.stderr)
    return 1 if differing else 0


if __name__ == "__main__":
    sys.exit(main())

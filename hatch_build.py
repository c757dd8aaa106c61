"""Records in each wheel and sdist which commit it is, and where others can fetch that commit.

`memguard init` writes both into the hooks' settings and the workflow. A checksum of the source is
recorded too, so that the cache need not compute one in each run.
"""

import json
import sys
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class RecordOrigin(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self.scratch = tempfile.TemporaryDirectory()
        root = Path(self.root)
        # The package is not installed yet, so it is imported from where it lies.
        sys.path.insert(0, str(root))
        from memguard.git.cache import BUILD_ID, checksum_of_source
        from memguard.git.origin import RECORD, origin_of

        # An editable install asks its clone each time, and an sdist brings its records along.
        if version == "editable" or (root / "memguard" / RECORD).exists():
            return
        records = {RECORD: json.dumps(origin_of(root)._asdict()), BUILD_ID: checksum_of_source()}
        for name, text in records.items():
            record = Path(self.scratch.name, name)
            record.write_text(text, encoding="utf-8")
            build_data["force_include"][str(record)] = f"memguard/{name}"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.scratch.cleanup()

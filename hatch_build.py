"""Records in each wheel and sdist which commit it is, and where others can fetch that commit.

`memguard init` writes both into the hooks' settings and the workflow.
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
        from memguard.git.origin import RECORD, origin_of

        place = f"memguard/{RECORD}"
        # An editable install asks its clone each time, and an sdist brings its record along.
        if version == "editable" or (root / place).exists():
            return
        record = Path(self.scratch.name, RECORD)
        record.write_text(json.dumps(origin_of(root)._asdict()), encoding="utf-8")
        build_data["force_include"][str(record)] = place

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.scratch.cleanup()

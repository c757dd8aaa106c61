#!/usr/bin/env bash
# Finds a Python that is new enough, and starts the launcher with it.
set -euo pipefail
shopt -s nullglob

# A relative path, such as .venv/bin/python, starts at the checkout, which we are about to leave.
# On Windows it may have backslashes.
typed="${MEMGUARD_PYTHON:-}"
typed="${typed//\\//}"
if [[ "$typed" == [!/]*/* && -e "$PWD/$typed" ]]; then
  MEMGUARD_PYTHON="$PWD/$typed"
fi
# In a container, the runner's folder may be closed to the job's user. Python then finds another.
if [ ! -w "${RUNNER_TEMP:-}" ]; then
  unset RUNNER_TEMP
fi
# The checkout is not ours to trust: its .python-version must not choose the interpreter.
cd "$GITHUB_ACTION_PATH"

if [ -n "${MEMGUARD_PYTHON:-}" ]; then
  candidates=("$MEMGUARD_PYTHON")
else
  cache="${RUNNER_TOOL_CACHE:-/nonexistent}"
  cache="${cache//\\//}/Python"
  candidates=(python3 python python3.{15..11} "$cache"/3.*/*/bin/python "$cache"/3.*/*/python.exe)
fi

# Only running one tells: on Windows, python3 may be a stub.
for python in "${candidates[@]}"; do
  if "$python" -I -S -c 'import sys; sys.exit(sys.version_info < (3, 11))' >/dev/null 2>&1; then
    # -I and -S keep the checkout and the job's own packages off the import path.
    exec "$python" -I -S -B -X utf8 action/launch.py
  fi
done

echo "::error title=memguard::memguard needs Python 3.11 or newer${MEMGUARD_PYTHON:+, and its python input is not one}." \
  "Add this step before it:%0A- uses: actions/setup-python@v7%0A  with:%0A    python-version: \"3.13\""
exit 2

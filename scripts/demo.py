"""Builds a small shop's repository in a scratch folder, and shows each everyday command."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

STORE = ".claude/memory"


def note(name, description, body):
    head = f"---\nname: {name}\ndescription: {description}\nmetadata:\n  type: project\n---\n"
    return {f"{STORE}/{name}.md": f"{head}\n{body}\n"}


FIRST = {
    "CLAUDE.md": f"@{STORE}/MEMORY.md\n",
    "src/pay/retry.py": "MAX_TRIES = 3\n\n\ndef retry(charge): ...\n",
    "package.json": '{"scripts": {"db:seed": "node seed.js"}}\n',
    f"{STORE}/MEMORY.md": (
        "# Memory\n\n"
        "- [Retries](retries.md) — the bank bans us after three\n"
        "- [Seeding](seeding.md) — API tests need seed data\n"
    ),
    **note("retries", "The bank bans us after three retries", "The cap is in `src/pay/retry.py`."),
    **note("seeding", "API tests need seed data", "Run `npm run db:seed` before the API tests."),
}
SECOND = {
    "src/pay/retry.py": None,
    "src/pay/backoff.py": FIRST["src/pay/retry.py"],
    "package.json": '{"scripts": {"seed": "node seed.js"}}\n',
    **note("staging", "Staging resets on Mondays", "Keep no test data there."),
}


def git(root, *args):
    env = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    env |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    for role in ("AUTHOR", "COMMITTER"):  # so that the commits have the ids that the README shows
        env |= {f"GIT_{role}_NAME": "Demo", f"GIT_{role}_EMAIL": "demo@example.com"}
        env[f"GIT_{role}_DATE"] = "2026-12-01T12:00:00Z"
    subprocess.run(["git", *args], cwd=root, env=env, check=True, capture_output=True)


def commit(root, files, message):
    for path, text in files.items():
        file = root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text.encode()) if text else file.unlink()
    git(root, "add", "--all")
    git(root, "commit", "-m", message)


def build(root):
    git(root, "init", "--initial-branch=main")
    commit(root, FIRST, "Open the shop")
    git(root, "switch", "--create", "tidy")
    commit(root, SECOND, "Tidy up")


def show(root, *args):
    print("\n$ memguard", *args, flush=True)
    env = os.environ | {
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    }
    if subprocess.run([sys.executable, "-m", "memguard", *args], cwd=root, env=env).returncode > 1:
        sys.exit("The demo failed.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        build(shop := Path(scratch))
        print("A branch has renamed a file and a script, and added a note that no index lists.")
        show(shop, "check")
        show(shop, "check", "--since", "main", "--format", "markdown")
        show(shop, "fix")
        show(shop, "status")
        show(shop, "verify")
        cite = "3=src/pay/backoff.py:1"
        show(shop, "verify", "--confirm", f"{STORE}/retries.md", "--cite", cite)
        commit(shop, {}, "Verify a note")
        print("\nLater, a change raises the cap. No name disappears.")
        raised = SECOND["src/pay/backoff.py"].replace("3", "5")
        commit(shop, {"src/pay/backoff.py": raised}, "Try five times")
        show(shop, "check", "--since", "HEAD~")

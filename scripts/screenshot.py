"""Draws docs/comment.png: the demo's comment, rendered by cmarkgfm and shown by Chromium.

It needs the fonts Inter and Noto Color Emoji.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import cmarkgfm
import demo
from cmarkgfm.cmark import Options

PICTURE = Path(__file__).resolve().parent.parent / "docs/comment.png"
# With these, Chromium calls no server of its own.
QUIET = (
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
)
STYLE = """<!doctype html><meta charset="utf-8"><style>
body { font: 14px/1.5 Inter, sans-serif; color: #1f2328; margin: 8px; padding: 0 16px 16px;
       border: 1px solid #d1d9e0; border-radius: 6px }
code { font: 12px monospace; background: #eff1f3; border-radius: 5px; padding: 2px 5px }
pre { background: #f6f8fa; border-radius: 6px; padding: 12px 16px }
pre code { background: none; padding: 0 }
a { color: #0969da; text-decoration: none }
table { border-collapse: collapse }
td, th { border: 1px solid #d1d9e0; padding: 5px 12px }
details { margin-top: 10px }
</style>"""

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        demo.build(shop := Path(scratch))
        env = os.environ | {"GITHUB_SERVER_URL": "https://example.com", "GITHUB_REPOSITORY": "o/r"}
        check = [sys.executable, "-m", "memguard", "check", "--since=main", "--format=markdown"]
        text = subprocess.run(check, cwd=shop, env=env, capture_output=True).stdout.decode()
        html = cmarkgfm.github_flavored_markdown_to_html(text, options=Options.CMARK_OPT_UNSAFE)
        (shop / "comment.html").write_text(STYLE + html, encoding="utf-8")
        flags = [*QUIET, "--headless", "--hide-scrollbars", f"--user-data-dir={shop}/profile"]
        if hasattr(os, "geteuid") and os.geteuid() == 0:
            flags.append("--no-sandbox")  # As root, Chromium does not start without it.
        size = ("--window-size=860,770", "--force-device-scale-factor=1.5")
        command = ["chromium", *flags, *size, f"--screenshot={PICTURE}", shop / "comment.html"]
        subprocess.run(command, check=True, capture_output=True)

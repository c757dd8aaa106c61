"""The `memguard` command: picks the module that does the work, and turns failures into exit 2."""

import atexit
import gc
import importlib
import io
import os
import sys

from memguard import __version__
from memguard.basics.errors import MemguardError

# Name: the module in `commands`, and what it does.
COMMANDS = {
    "check": ("check", "report what is wrong; never writes"),
    "fix": ("fix", "format, index and follow moved paths, then report what is left"),
    "format": ("format", "repair front matter, and tidy notes and index"),
    "index": ("index", "regenerate the index, keeping what people wrote in it"),
    "status": ("status", "show each store's budget, notes and wiring"),
    "explain": ("explain", "show a rule's page, or list the rules"),
    "init": ("init", "set a repository up, so that every clone loads the memory"),
    "import": ("import_notes", "copy notes in from the home folder"),
    "new": ("new", "write a note and its index line"),
    "search": ("search", "find notes by words, or by the file that they are about"),
    "action": ("action", "run as the GitHub Action"),
    "merge": ("merge", "merge an index, as git's merge driver"),
    "hook": ("hook", "answer a hook of the agent's client"),
    "mcp": ("mcp", "serve the memory to MCP clients"),
}


def main(argv: list[str] | None = None) -> int:
    """Runs a command. The result is 0 (fine), 1 (findings or changes) or 2 (could not run)."""
    gc.set_threshold(100_000)  # a run builds much and frees little; collecting took a tenth of it
    atexit.register(gc.freeze)  # Python would spend as much again on collecting at the exit.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        status = _run(sys.argv[1:] if argv is None else argv)
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except KeyboardInterrupt:
        return 130
    except (MemguardError, OSError) as error:
        print(f"memguard: {error}", file=sys.stderr)
        return 2
    except Exception:
        import traceback

        from memguard.secrets.scan import mask

        print(mask(traceback.format_exc()), file=sys.stderr)
        print(
            f"memguard {__version__}: this is a bug in memguard, not in your files", file=sys.stderr
        )
        return 2
    return status


def _run(argv: list[str]) -> int:
    if argv == ["hook"]:  # around every tool use of the agent, argparse alone is too slow
        from memguard.agent import hook

        return hook.main()
    import argparse

    parser = argparse.ArgumentParser(
        prog="memguard",
        description="Looks after the memory that coding agents keep in a repository.",
    )
    parser.add_argument("--version", action="version", version=f"memguard {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    chosen = argv[0] if argv and argv[0] in COMMANDS else None
    for name in [chosen] if chosen else COMMANDS:
        module_name, purpose = COMMANDS[name]
        command = commands.add_parser(name, help=purpose, description=purpose, allow_abbrev=False)
        if chosen:
            module = importlib.import_module(f"memguard.commands.{module_name}")
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    try:
        args = parser.parse_args(argv)
    except SystemExit as stop:
        return int(stop.code or 0)
    return int(args.run(args))

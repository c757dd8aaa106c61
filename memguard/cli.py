"""The `memguard` command: picks the module that does the work, and turns failures into exit 2."""

import atexit
import gc
import io
import os
import sys

from memguard import __version__, system
from memguard.errors import MemguardError

_COULD_NOT_RUN = 2
# A shell reports these for a program that SIGINT or SIGPIPE has ended.
_INTERRUPTED = 130
_PIPE_CLOSED = 141


def main(argv: list[str] | None = None) -> int:
    """Runs a command. Returns 0 (fine), 1 (findings or changes) or 2 (could not run)."""
    if argv is None:
        _restart_unless_names_are_utf_8()
    if system.IS_WINDOWS:
        # Otherwise a `git.exe` in the repository would be run in place of the one on PATH.
        os.environ["NODEFAULTCURRENTDIRECTORYINEXEPATH"] = "1"
    # A run builds much and frees little, so frequent collections would take a tenth of its time.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)  # Python would spend as much again on collecting at the exit.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Windows would add a CR to each line, and then a diff would not apply.
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Under PYTHONUNBUFFERED, a reader such as `grep -q` would end a command halfway.
        sys.stdout.reconfigure(write_through=False, line_buffering=sys.stdout.isatty())
    try:
        status = _run(sys.argv[1:] if argv is None else argv)
        sys.stdout.flush()
    except BrokenPipeError:
        # Python flushes once more as it exits, and would complain of the closed pipe.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _PIPE_CLOSED
    except KeyboardInterrupt:
        return _INTERRUPTED
    except (MemguardError, OSError) as error:
        _report_a_failure(error)
        return _COULD_NOT_RUN
    except Exception:
        _report_a_bug()
        return _COULD_NOT_RUN
    return status


def _restart_unless_names_are_utf_8() -> None:
    """Starts Python anew in UTF-8 mode, as otherwise no link would match a name outside ASCII.

    Python chooses the encoding of names as it starts. On Windows and macOS it is always UTF-8.
    """
    if sys.getfilesystemencoding() != "utf-8" and not (sys.flags.utf8_mode or system.IS_WINDOWS):
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])


def _report_a_failure(error: Exception) -> None:
    """Prints an error, after the files that were written before it."""
    from memguard.commands.writing import say_edits
    from memguard.display.quoting import without_escapes
    from memguard.edit.writer import WriteError

    if isinstance(error, WriteError):
        say_edits(error.written)
    print(f"memguard: {without_escapes(str(error))}", file=sys.stderr)


def _report_a_bug() -> None:
    import traceback

    from memguard.secrets.scan import mask

    print(mask(traceback.format_exc()), file=sys.stderr)
    print(f"memguard {__version__}: this is a bug in memguard, not in your files", file=sys.stderr)


def _run(argv: list[str]) -> int:
    # This runs around every tool use of the agent, where importing argparse alone is too slow.
    if argv == ["hook"]:
        from memguard.agent import hook

        return hook.main()
    import argparse
    import importlib

    from memguard.commands.catalog import COMMANDS, overview

    parser = argparse.ArgumentParser(
        prog="memguard",
        usage="memguard COMMAND [--help]",
        description=overview(),
        epilog="example:\n  memguard check",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"memguard {__version__}")
    if not argv:
        parser.print_help()
        return _COULD_NOT_RUN  # Or a hook that names no command would always pass.
    commands = parser.add_subparsers(
        prog="memguard", metavar="COMMAND", required=True, help=argparse.SUPPRESS
    )
    if argv[0] in COMMANDS:
        name, about = argv[0], COMMANDS[argv[0]]
        # Only the command that runs is imported, as most of them need heavy libraries.
        module = importlib.import_module(f"memguard.commands.{about.module or name}")
        command = commands.add_parser(
            name,
            description=about.purpose,
            epilog=f"example:\n  memguard {name} {about.example}".rstrip(),
            formatter_class=parser.formatter_class,
            allow_abbrev=False,
        )
        command.set_defaults(command=name, run=module.run, typed=argv)
        module.add_arguments(command)
    else:
        for name in COMMANDS:
            commands.add_parser(name)
    try:
        args = parser.parse_args(argv)
    except SystemExit as stop:
        return int(stop.code or 0)
    return int(args.run(args))

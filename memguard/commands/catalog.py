"""The one list of commands, with their help. Each has a module with `add_arguments` and `run`."""

from typing import NamedTuple


class Command(NamedTuple):
    purpose: str
    example: str  # The arguments after the command's name.
    module: str = ""  # If it is not named as the command is.


GROUPS = {
    "everyday": {
        "check": Command("report what is wrong; never writes", "--since origin/main", "running"),
        "fix": Command("fix what is safe to fix, and report the rest", "--diff", "running"),
        "review": Command("go through the findings, with a key for each decision", "CLAUDE.md"),
        "verify": Command("list what to read again, and record what is true", "--limit 3"),
        "status": Command("show what agents load, and how full each index is", "--format json"),
        "explain": Command("show a rule's page, or list the rules", "stale-path"),
    },
    "set-up": {
        "init": Command("add the hook, the workflow and a shared store of notes", "--checks-only"),
        "import": Command("copy notes in from the home folder", "--personal", "import_notes"),
    },
    "notes": {
        "new": Command("write a note and its index entry", 'project "Deploys need the VPN"'),
        "search": Command("find notes by words, or by a file that they name", "retry limit"),
        "retire": Command("archive a note, and update the links to it", "old-ci --for new-ci"),
        "format": Command("fix front matter, and tidy notes and index", "--diff", "running"),
        "index": Command(
            "update the index, keeping what people wrote in it", "--rebuild", "running"
        ),
    },
    "for programs": {
        "pre-commit": Command("format, index and check a commit", "--staged", "running"),
        "action": Command("run as the GitHub Action", ""),
        "hook": Command("answer a hook of the agent's client", "< event.json"),
        "mcp": Command("serve the memory to MCP clients", "--read-only"),
        "merge": Command("merge an index, as git's merge driver", "%O %A %B %L %P"),
    },
}
COMMANDS = {name: command for group in GROUPS.values() for name, command in group.items()}


def overview() -> str:
    """Returns the commands by group, for `memguard --help`."""
    sections = [
        f"{title}:\n" + "\n".join(f"  {name:12}{one.purpose}" for name, one in group.items())
        for title, group in GROUPS.items()
    ]
    return "\n\n".join(["Checks and fixes the memory that coding agents keep in git.", *sections])

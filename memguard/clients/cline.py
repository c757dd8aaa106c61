"""Cline, by its source."""

from memguard.clients.client import Client, RuleFolder

_RULES = RuleFolder(
    ".clinerules",
    ending=".md",
    globs_key="paths",
    other_endings=(".txt",),
    other_folders=("workflows", "skills"),
    can_be_off=True,
)


class Cline(Client):
    name = "Cline"
    instruction_files = (".clinerules",)  # It is either a file or the folder.
    skill_folders = (".cline/skills", ".clinerules/skills")
    command_folders = (".cline/workflows", ".clinerules/workflows")
    subagent_folders = (".cline/agents",)
    rule_folders = (_RULES, _RULES._replace(path=".cline/rules", other_endings=()))

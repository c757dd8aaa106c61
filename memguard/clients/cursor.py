"""Cursor, by what others quote of its documentation."""

from memguard.clients.client import Client, RuleFolder


class Cursor(Client):
    name = "Cursor"
    instruction_files = (".cursorrules",)
    skill_folders = (".cursor/skills",)
    command_folders = (".cursor/commands",)
    subagent_folders = (".cursor/agents",)
    rule_folders = (
        RuleFolder(
            ".cursor/rules",
            ending=".mdc",
            globs_key="globs",
            always=("alwaysApply", ("true",)),
            other_endings=("/RULE.md",),
        ),
    )

"""Cursor, by what others quote of its documentation."""

from memguard.clients.client import Client, RuleFolder


class Cursor(Client):
    name = "Cursor"
    instruction_files = (".cursorrules",)
    rule_folders = (
        RuleFolder(
            ".cursor/rules",
            ending=".mdc",
            globs_key="globs",
            always=("alwaysApply", ("true",)),
            other_names=("RULE.md",),
        ),
    )

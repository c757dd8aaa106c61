"""Kiro, by what others quote of its documentation."""

from memguard.clients.client import Client, RuleFolder


class Kiro(Client):
    name = "Kiro"
    rule_folders = (
        RuleFolder(
            ".kiro/steering",
            ending=".md",
            globs_key="fileMatchPattern",
            always=("inclusion", ("always", "")),
        ),
    )

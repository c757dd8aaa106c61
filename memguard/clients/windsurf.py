"""Windsurf, by what others quote of its documentation."""

from memguard.clients.client import Client, RuleFolder


class Windsurf(Client):
    name = "Windsurf"
    instruction_files = (".windsurfrules",)
    rule_folders = (
        RuleFolder(
            ".windsurf/rules", ending=".md", globs_key="globs", always=("trigger", ("always_on",))
        ),
    )

"""Cline, by what others quote of its documentation."""

from memguard.clients.client import Client, RuleFolder


class Cline(Client):
    name = "Cline"
    instruction_files = (".clinerules",)  # It is either a file or the folder.
    skill_folders = (".cline/skills", ".clinerules/skills")
    command_folders = (".cline/workflows", ".clinerules/workflows")
    subagent_folders = (".cline/agents",)
    rule_folders = (RuleFolder(".clinerules", ending=".md", globs_key="paths"),)

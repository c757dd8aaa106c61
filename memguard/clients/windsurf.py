"""Windsurf, by what others quote of its documentation."""

from memguard.clients.client import Client, RuleFolder

_RULES = RuleFolder(
    ".devin/rules", ending=".md", globs_key="globs", always=("trigger", ("always_on",))
)


class Windsurf(Client):
    name = "Windsurf"
    instruction_files = (".windsurfrules",)
    skill_folders = (".windsurf/skills", ".devin/skills")
    command_folders = (".windsurf/workflows", ".devin/workflows")
    rule_folders = (_RULES, _RULES._replace(path=".windsurf/rules"))

"""GitHub Copilot, by its documentation."""

from memguard.clients.client import EVERY_FILE, Client, RuleFolder


class Copilot(Client):
    name = "Copilot"
    instruction_files = (".github/copilot-instructions.md",)
    skill_folders = (".github/skills",)
    command_folders = (".github/prompts",)
    subagent_folders = (".github/agents",)
    rule_folders = (
        RuleFolder(
            ".github/instructions",
            ending=".instructions.md",
            globs_key="applyTo",
            always=("applyTo", EVERY_FILE),
        ),
    )
    import_hops = 5  # Its CLI follows imports, to a depth that is not documented.
    pointer_files = (".vscode/settings.json",)

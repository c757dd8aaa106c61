"""Gemini CLI, by its documentation."""

from memguard.clients.client import Client
from memguard.clients.imports import Reader


class GeminiCli(Client):
    name = "Gemini CLI"
    instruction_files = ("GEMINI.md", ".gemini/GEMINI.md")
    skill_folders = (".gemini/skills",)
    command_folders = (".gemini/commands",)
    subagent_folders = (".gemini/agents",)
    store_parent = ".gemini"
    import_hops = 5

    def starting_files(self, reader: Reader) -> list[str]:
        return ["GEMINI.md"]

    def import_line(self, path: str, source: str) -> str:
        # Its own examples start every relative import with a dot.
        return super().import_line(path, source).replace("@", "@./", 1)

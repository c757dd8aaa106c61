# OBSOLETE: call ReportView(findings, repo).condensed().
from memguard.memory.repository import Repository
from memguard.model import Finding
from memguard.report.view import ReportView


def one_for_each_index(findings: list[Finding], repo: Repository) -> list[Finding]:
    return ReportView(findings, repo).condensed().findings

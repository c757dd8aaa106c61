"""How source files and commit messages spell the thing that a finding is about."""

import posixpath
import re

from memguard.model import Finding
from memguard.stale.boilerplate import is_a_stock_name
from memguard.stale.values.versions import PACKAGE_MARK


def plain_name(finding: Finding) -> str:
    """The part that every spelling has."""
    first_word = finding.subject.partition(" ")[0]
    match finding.rule:
        case "stale-path":
            return stem_of(finding.source)
        case "stale-command":
            return finding.subject.rpartition(" ")[2]
        case "stale-value":
            return first_word.removeprefix(PACKAGE_MARK)
        case _:
            return first_word.lstrip("-")  # A flag may be declared without its dashes.


def pattern_for(finding: Finding) -> re.Pattern[str]:
    if finding.rule == "stale-path":
        return _pattern_for_a_path(finding.source)
    if finding.rule == "stale-value" and finding.subject.startswith(PACKAGE_MARK):
        return _pattern_for_a_version(plain_name(finding), finding.subject.partition(" ")[2])
    return whole(plain_name(finding))


def whole(name: str) -> re.Pattern[str]:
    """It matches neither `name_2`, nor `name-2`, nor the script `name:ci`."""
    return re.compile(rf"(?<!\w){re.escape(name)}(?![\w-]|:\w)")


def stem_of(path: str) -> str:
    """What a file is called without its extension. An `index.ts` goes by its folder's name."""
    folder, name = posixpath.split(path)
    if is_a_stock_name(path) and folder:
        return posixpath.basename(folder)
    return posixpath.splitext(name)[0]


def _pattern_for_a_path(path: str) -> re.Pattern[str]:
    stem, name = re.escape(stem_of(path)), posixpath.basename(path)
    spellings = [
        rf"(?<=/){stem}(?![\w-])",  # ./pay/retry
        rf"(?:(?<=from )|(?<=import )|(?<=\.)){stem}(?= import|;?$)",  # from pay.retry import
    ]
    if "." in name and not is_a_stock_name(path):
        spellings.append(rf"(?<![\w-]){re.escape(name)}\b")
    return re.compile("|".join(spellings), re.MULTILINE)


def _pattern_for_a_version(package: str, version: str) -> re.Pattern[str]:
    """A version counts after its package's name, or alone on its line, as in `.nvmrc`."""
    package, version = re.escape(package), re.escape(version)
    return re.compile(rf"(?i){package}(?=\D*{version}(?!\d))|^v?{version}(?!\d)")

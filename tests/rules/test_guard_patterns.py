"""Guards find what RE2 finds, and `files` what pathspec finds, with no pattern that can hang."""

import pytest
import re2
from hypothesis import given, settings
from hypothesis import strategies as st
from pathspec import GitIgnoreSpec

from memguard.memory.line_pattern import LinePattern, PatternError
from memguard.patterns import Patterns
from tests.support import guarded_store, sample_size

PIECES = r"""
    a b A k é É 7 _ . ^ $ | ( ) (?: (?i) (?-i) (?-i: (?s-m: (?U) (?x) (?P<n> (?<m> (?= (?<! * + ? {
    } {2} {1,} {0,2} {,2} {2,1} {02} {1001} , [ ] [^ - && -- ~~ # [:alpha:] [:^upper:] [:no:] \d \D
    \w \W \s \S \b \A \z \Z \Q \E \pL \p{Lu} \P{Greek} \p{^Nd} \p{C} \p{Cs} \p{No_Such} \x41 \x{e9}
    \x{D800} \x{110000} \101 \0 \1 \8 \t \v \< \_ \- \] \\ \é \e
""".split()
LINES = ["", "a{,2}", "a{02}", "[a]", "a b", "éa", "<a>", "aab", "a-b", "a&&b"]
LINES += list("aAbkKéÉ7٧_ -&~#{}[]\\<\t\v\xa0\0λ\u212a\u0378")


def verdicts_of_re2(pattern):
    options = re2.Options()
    options.case_sensitive, options.log_errors = False, False
    try:
        compiled = re2.compile(pattern, options)
    except re2.error:
        return None
    return [line for line in LINES if compiled.search(line)]


def our_verdicts(pattern):
    try:
        compiled = LinePattern(pattern)
    except PatternError:
        return None
    return [line for line in LINES if compiled.is_found_in(line)]


@settings(max_examples=sample_size(600))
@given(st.lists(st.sampled_from(PIECES), max_size=5), st.sampled_from(["%s", "[%s]", "^(%s)$"]))
def test_any_pattern_is_refused_or_read_as_by_re2(pieces, frame):
    pattern = frame % "".join(pieces)
    assert our_verdicts(pattern) == verdicts_of_re2(pattern)


@pytest.mark.parametrize(
    ("pattern", "line", "is_found"),
    [
        (r"\bnpm\b", "先にnpmを", True),
        (r"\Bpm", "npm", True),
        (r"\d", "٧", False),
        (r"${{ secrets|{{ env", "{{ env.A }}", True),
        (r"\<br\>", "br", False),
        (r"[&&[]", "&", True),
        (r"\Qa.b\E+$", "A.BB", True),
        (r"(?-i)TODO|FIXME", "fixme", False),
        (r"[\x{D800}-\x{DFFF}]|a\Cb", "a-b", True),
        (r"^.{1000}$", "é" * 1000, True),
        (r"\pL{100}", "é" * 100, True),
        (r"a.b", "a\ud800b", True),
    ],
)
def test_what_other_engines_read_otherwise(pattern, line, is_found):
    assert LinePattern(pattern).is_found_in(line) == is_found


def test_a_long_run_of_letters_can_be_forbidden(wired):
    wired.commit(guarded_store(r"{when: commit, forbid: '[\pL\pN]{256,}'}"))
    assert wired.findings("guard-invalid") == []
    lines = {"ascii": "a1" * 128, "mixed": "aé日٧" * 64, "short": "é" * 255, "cut": "é" * 200 + "—"}
    wired.stage({f"{name}.txt": f"{line} {line}\n" for name, line in lines.items()})
    found = wired.findings("guard-violated", "--staged")
    assert [finding["path"] for finding in found] == ["ascii.txt", "mixed.txt"]


@settings(max_examples=sample_size(40), deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=4), st.sampled_from(["%s", "[%s]", "^(%s)$"]))
def test_a_pattern_with_a_large_part_is_read_as_without_it(pieces, frame):
    pattern = frame % "".join(pieces)
    assert our_verdicts(rf"\pL{{300}}x|{pattern}") == our_verdicts(f"^x$|{pattern}")


@pytest.mark.parametrize(
    ("pattern", "found", "not_found"),
    [
        (r"^\pL{400}é$", "ü" * 400 + "É", "é" * 400 + "ü"),
        (r"(?-i)\p{Lu}\pL{400}", "É" + "é" * 400, "é" * 401),
        (r"^\PL{400}$", "—€ 7" * 100, "—€é7" * 100),
        (r"[^\pL\d]{400}\bk", "٧" * 400 + "k", "٧" * 400 + "\u212a"),
        (r"\pL{400}k", "é" * 400 + "\u212a", "é" * 401),
    ],
    ids=["a letter", "case", "negated", "a boundary", "folding"],
)
def test_large_patterns_that_re2_takes(pattern, found, not_found):
    lines = [found, not_found, found]
    by_re2 = re2.compile(f"(?i){pattern}")
    assert [bool(by_re2.search(line)) for line in lines] == [True, False, True]
    assert list(map(LinePattern(pattern).is_found_in, lines)) == [True, False, True]


@pytest.mark.parametrize("pattern", ["((a{1000}){1000}){1000}", "(" * 5000 + "a" + ")" * 5000])
def test_a_pattern_too_big_to_run_is_an_error(wired, pattern):
    wired.commit(guarded_store(f"{{when: reply, forbid: '{pattern}'}}"))
    [finding] = wired.findings("guard-invalid")
    assert "`forbid` is too large" in finding["message"]


@pytest.mark.parametrize(
    ("glob", "path"),
    [
        ("*a" * 30 + "*b", "a" * 200),
        ("*[!b]?" * 30 + "*b", "a" * 200),
        ("**/a/" * 20 + "b", "a/" * 45 + "c"),
    ],
)
def test_no_pattern_of_files_can_hang(wired, glob, path):
    wired.commit(guarded_store(f"{{when: commit, files: ['{glob}']}}"))
    wired.stage({path: "", f"{path[:-1]}b": "another\n"})
    [finding] = wired.findings("guard-violated", "--staged")
    assert finding["path"].endswith("b")


NAMES = st.lists(st.sampled_from(["a", "b", "*", "?", "[ab]", r"\*"]), min_size=1, max_size=5)
GLOBS = st.lists(NAMES.map("".join) | st.just("**"), min_size=1, max_size=5).map("/".join)
PATHS = st.lists(st.text("ab*", min_size=1, max_size=4), min_size=1, max_size=6).map("/".join)


@settings(max_examples=sample_size(200))
@given(GLOBS, st.sampled_from(["%s", "/%s", "%s/"]), st.lists(PATHS, min_size=5, max_size=5))
def test_any_glob_is_read_as_by_pathspec(glob, frame, paths):
    plain = GitIgnoreSpec.from_lines([frame % glob], backend="simple")
    assert list(filter(Patterns([frame % glob]).match, paths)) == list(plain.match_files(paths))


def test_a_class_matches_no_slash():
    assert list(filter(Patterns(["a[!x]b"]).match, ["a/b", "a-b", "axb"])) == ["a-b"]

"""Reads the command-line flags that a source file declares, in each style of parser.

A reader gives names without their dashes. Some parsers make the name from that of a field.
"""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from memguard.stale.source import extension_of
from memguard.text import regex

Reader = str | Callable[[str], Iterator[str]]  # A string is a pattern whose group is the name.

_NAME = r"[a-z][a-z0-9-]*"
_DASHED_NAME = regex(rf"--({_NAME})")
_COMMENT_LINE = regex(r"(?m)^[ \t]*(?://|/\*|\* |# |-- |;|<!--).*")
_START_OF_A_WORD = regex(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")

_WRITTEN_WITH_DASHES = (
    # argparse, click, commander and their like: add_argument("-n", "--dry-run")
    r"(?i:add_argument|option|argument|\bflag|\barg)\w{0,20}\(\s*"
    rf"""(?:["'][\w-]+["'],\s*)?["'](?:-\w,? +)?--({_NAME})["' =/]""",
    # A comparison by hand: arg == "--dry-run", and [ "$1" = "--dry-run" ]
    rf"""(?:case|when|==|"[ ]=|includes\(|include\?\(|indexOf\(|contains\(|equals\() *"""
    rf"""(?:["']-\w["'], *)?["']--({_NAME})["']""",
    # The same, with the flag in front: "--dry-run" in sys.argv
    rf"""["']--({_NAME})["'](?: in | => |\.equals\()""",
)
# -n|--dry-run|--dry-run=*)
_SHELL_CASE = regex(r"""(?m)^[ \t]*\(?((?:["']?-[\w=*"'-]+ *\| *)*["']?-[\w=*"'-]+) *\)""")
# getopt -o n --long dry-run,output:
_SHELL_GETOPT = regex(r"""\bgetopt\b(?:.|\\\r?\n){0,200}?\s(?:-l|--long\w*)[ =]+["']?([\w:,-]+)""")

# parser.on("-n", "--[no-]dry-run")
_RUBY_OPTION_PARSER = regex(
    rf"""\.on(?:_head|_tail)?[( ]\s*(?:["']-\w[^"'\n]*["'],\s*)?["']--(\[no-\])?({_NAME})"""
)
# method_option :dry_run, type: :boolean
_RUBY_THOR = regex(r"""(?m)^[ \t]*(?:method_|class_)?option[( ] *[:"']([\w-]+)(.*)""")

_GO_TYPE = r"(?:Bool|String|Int|Uint|Float|Duration|Count|IP|Bytes|Text|Func|Var)\w*"
_GO_CALLS = (
    # flag and pflag: cmd.Flags().BoolVarP(&dry, "dry-run", "n", false, "")
    rf"(?:[Ff]lags?(?:Set)?(?:\(\))?|\b(?:fs|f|pf|set))\.{_GO_TYPE}\(\s*+"
    rf'(?:[^,"\n]{{1,200}}+,\s*+)?"({_NAME})"\s*,',
    # urfave/cli: &cli.BoolFlag{Name: "dry-run"}
    rf'Flag\{{(?:[^{{}}]|\{{[^{{}}]*\}}){{0,400}}?\bName:\s*"({_NAME})[",]',
)
# DryRun bool `help:"Change nothing."`
_GO_TAGGED_FIELD = regex(r"(?m)^[ \t]*([A-Z]\w*)[ \t]+[^\s`]+[ \t]+`([^`\n]*)`")
_GO_TAG_OF_A_FLAG = regex(r'\b(?:help|short|long|kong):"')
_GO_TAG_OF_NO_FLAG = regex(r'(?:^|\s)(?:arg|cmd|embed)(?::|\s|$)|kong:"(?:arg|cmd|embed|-)')
_GO_NAME_IN_A_TAG = regex(rf"""\b(?:name|long)(?::"|=')({_NAME})""")

# .long("dry-run") and #[arg(long = "dry-run")]
_RUST_NAMED = rf'\blong *[=(] *"({_NAME})"'
# An attribute never reaches into the next one, so one that is not closed costs little.
_RUST_ARGUMENTS = r"(?s:(?!#\[).)*?"
_RUST_ATTRIBUTE = rf"#\[(?:[\w:]++\({_RUST_ARGUMENTS}\)|[^\[\]]*+)\]"
# #[arg(short, long)] pub dry_run: bool
# The field may be empty, so that attributes without one are read once, and not again from each.
_RUST_FIELD = regex(rf"((?>(?:{_RUST_ATTRIBUTE}\s*+)+))(?:pub(?:\(\w+\))?\s+)?(?:r#)?(\w*)")
_RUST_SETTINGS = regex(rf"#\[(?:arg|clap|structopt)\(({_RUST_ARGUMENTS})\)\]")
_RUST_BARE_LONG = regex(r"(?:^|,)\s*long\s*(?:,|$)")
# arg!(-n --"dry-run" "Change nothing")
_RUST_MACRO = rf'\barg!\(\s*(?:\w+: *)?(?:-\w +)?--"?({_NAME})'

# picocli and JCommander: @Option(names = {"-n", "--dry-run"})
_JAVA_ANNOTATION = regex(r'\bnames\s*=\s*([{\[][^{}\[\]]*|"[^"\n]*")')
_JAVA_COMMONS_CLI = (
    rf'(?:\.longOpt|\.withLongOpt)\(\s*"({_NAME})"',
    # addOption("n", "dry-run", false, "Change nothing")
    rf'(?:\baddOption|\baddRequiredOption|\bnew Option)\(\s*(?:"\w+"|null),\s*"({_NAME})"\s*,',
)


class _Parsers(NamedTuple):
    """The styles of parser that one language has."""

    readers: tuple[Reader, ...] = ()
    signs: tuple[bytes, ...] = ()  # A file that declares a flag without spelling it has one.


def flags_declared_in(path: str, content: bytes) -> set[str]:
    """Returns the flags that a file gives to a parser, or compares an argument with."""
    parsers = _PARSERS_BY_EXTENSION.get(extension_of(path), _Parsers())
    return _read(content, (*_WRITTEN_WITH_DASHES, _shell, *parsers.readers))


def flags_used_in(path: str, content: bytes) -> set[bytes]:
    """Returns every flag that a file may declare or pass on.

    It is quick, as all files go through it.
    """
    flags = set(re.findall(rb"--[a-z][a-z0-9-]*", content))
    extension = extension_of(path)
    if extension in ("go", "rs"):
        # A name may be a constant, or reach the parser through a helper.
        flags.update(b"--" + name for name in re.findall(rb'"([a-z][a-z0-9-]*)"', content))
    readers, signs = _PARSERS_BY_EXTENSION.get(extension, _Parsers())
    if b"getopt" in content:
        readers = (*readers, _shell)
    elif not any(sign in content for sign in signs):
        return flags
    return flags | {flag.encode() for flag in _read(content, readers)}


def _read(content: bytes, readers: tuple[Reader, ...]) -> set[str]:
    code = _COMMENT_LINE.sub("", content.decode("utf-8-sig", errors="replace"))
    found = (re.findall(one, code) if isinstance(one, str) else one(code) for one in readers)
    return {f"--{name}" for names in found for name in names}


def _shell(code: str) -> Iterator[str]:
    for alternatives in _SHELL_CASE.findall(code):
        yield from _DASHED_NAME.findall(alternatives)
    for long_options in _SHELL_GETOPT.findall(code):
        yield from long_options.replace(":", "").split(",")


def _ruby_option_parser(code: str) -> Iterator[str]:
    for negation, name in _RUBY_OPTION_PARSER.findall(code):
        yield name
        if negation:
            yield f"no-{name}"


def _ruby_thor(code: str) -> Iterator[str]:
    for option, settings in _RUBY_THOR.findall(code):
        yield _with_hyphens(option)
        if ":boolean" in settings:
            yield f"no-{_with_hyphens(option)}"


def _go_struct_tags(code: str) -> Iterator[str]:
    """Yields Kong's flags, which are named after their fields unless the tag has a name."""
    for field, tag in _GO_TAGGED_FIELD.findall(code):
        if _GO_TAG_OF_A_FLAG.search(tag) and not _GO_TAG_OF_NO_FLAG.search(tag):
            named = _GO_NAME_IN_A_TAG.search(tag)
            name = named[1] if named else _with_hyphens(field)
            yield name
            if "negatable" in tag:
                yield f"no-{name}"


def _rust_clap(code: str) -> Iterator[str]:
    for attributes, field in _RUST_FIELD.findall(code):
        settings = ",".join(_RUST_SETTINGS.findall(attributes))
        if field and _RUST_BARE_LONG.search(settings):
            yield _with_hyphens(field)


def _java(code: str) -> Iterator[str]:
    for names in _JAVA_ANNOTATION.findall(code):
        yield from _DASHED_NAME.findall(names)


def _with_hyphens(identifier: str) -> str:
    """Returns `dry-run` for both `DryRun` and `dry_run`."""
    return _START_OF_A_WORD.sub("-", identifier).replace("_", "-").lower()


_RUBY = _Parsers((_ruby_option_parser, _ruby_thor), (b"option", b"[no-]"))
_JAVA = _Parsers((_java, *_JAVA_COMMONS_CLI), (b"Option(", b"ongOpt("))
_PARSERS_BY_EXTENSION = {
    **dict.fromkeys(("rb", ""), _RUBY),  # A Ruby program in bin/ has no extension.
    **dict.fromkeys(("java", "kt", "groovy", "scala"), _JAVA),
    "go": _Parsers((*_GO_CALLS, _go_struct_tags), (b'help:"', b'short:"', b'kong:"')),
    "rs": _Parsers(
        (_RUST_NAMED, _RUST_MACRO, _rust_clap), (b"#[arg(", b"#[clap(", b"#[structopt(")
    ),
}

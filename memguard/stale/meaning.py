"""The one test of whether a new path could make a sentence false.

A sentence survives a move if it only uses the path to refer to the file as it is today. `fix`,
`retire --for` and `init --move` all ask here, and report what they leave.
"""

import posixpath
import re
from collections.abc import Callable

from memguard.git.snapshot import folders_above
from memguard.markdown.outline import Kind, ends_with_colon
from memguard.memory.retired import is_retired_label
from memguard.stale.context import MentionContext
from memguard.stale.cues import Cue, Words
from memguard.stale.wording import tells_of_work_done
from memguard.text import regex

_LONGEST_LABEL = 400  # characters
_NAME = regex(r"[\w.@/\\-]*[\w/]", re.ASCII)
_SORT_OF_FOLDER = regex(r"`|\*\*|\W* (?:folder|directory|dir|package|module)\b")
_CLAUSE_END = regex(r"[;；|]")
_FILE_OR_ASIDE = regex(r"`[^`]*`|\[[^\]]*\]|\([^()]*\)|(?<![\w@-])[\w@-]*+[./]\w[\w./-]*")
# "Payments: `a.py`, `b.py`" says nothing of how the files relate: no verb stands between or after.
_PLAIN_LIST = regex(r"[^\0]*+(?>(?:[\0\s,*+&/、，]|\b(?:and|or)\b)+)(?:[^\w\0][^\0]*)?")
_QUOTATION = regex(
    r"""(?x) "[^"]*" | [“„][^“”]*[”“] | «[^«»]*» | 「[^「」]*」 | (?<!\w)['‘].*?['’](?!\w)"""
)
_YAML_STRING = regex(r"""\s*[\w-]+: +["']""")
_BLOCK_QUOTE = regex(r"(?m)^ *>[> ]*(.*)")
_MARK_OF_A_CALLOUT = regex(r"[^\w`]*(?:\*\*|\[!)|[\u2139-\U0001faff]")
_NAMED_FOLDER = regex(r"(?:`[^`]*`|\S*/\S*)\W* (?:folder|dir\w*)|(?:folder|dir\w*)\W* (?:`|\S*/)")
_SIGN_OF_OUTPUT = regex(
    r"""(?mx)
    ^Traceback\b | ^\ *File\ "[^"\n]*",\ line\ \d | ^[\w.]*(?:Error|Exception):
    | ^\ +at\ [^\n]{1,200}:\d | ^(?:error|fatal|panic)(?:\[\w+\])?:
    """
)
# The version of a library, as in "Next.js 15.x", says nothing of when the sentence holds.
_OWN_VERSION = regex(
    r"""(?ix)
    (?: ^\W* | \b(?:in|at|on|of|for|the|our|before|until|up\ to|from|since|as\ of)\ +(?:the\ +)? )
      (?:commit\ +)? [`*]*
      (?: v\d+(?:\.[\dx]+)+ | \d+\.x | \d+\.\d+\.\d+(?!\.\d) | HEAD[~^]\d*
        | (?=[a-f]*\d)(?=\d*[a-f])[\da-f]{7,40} )\b
    | \b(?:in|before|until|up\ to)\ +[`*]*(?:v\d+|\d+\.\d+|(?:19|20)\d\d)(?![\w/%-])
    | ^\W*v\d+\ +(?:ships|has|keeps|uses|still)\b
    | \b(?:versions?|releases?)[\ /-]+[`*]*v?\d | \b\d\.[\dx]+\ +(?:release|line|series|branch)
    """
)


def why_it_could_turn_false(
    context: MentionContext, old: str, new: str, stays: Callable[[str], bool]
) -> str:
    """Returns why the sentence may not hold with `new` in place of `old`, or "" if it will.

    `stays` tells whether a path is, or was, a file or folder that does not move along.
    """
    labels = labels_above(context)
    if _is_quoted(context, labels):
        return "it stands in a quotation, or in a program's output"
    if _is_of_another_time(context, labels):
        return "the sentence may be about the past, or about one version"
    if _is_rejected(context, labels):
        return "it is named as wrong or rejected"
    if _is_about_the_name(context, old, new):
        return "the sentence is about the file's name or type"
    if _is_about_the_place(context, labels, old, new, stays):
        return "the sentence is also about the file's folder or its neighbours"
    return ""


def names_another_place(context: MentionContext, cue: Cue) -> bool:
    """Whether the passage is set in another repository or revision, as the cue chooses."""
    parts = map(context.words, context.passage)
    if any(part.without(Cue.THIS_REPOSITORY).names_a_place(cue) for part in parts):
        return True
    # As a label, a noun needs no preposition: "## Mobile repo", "| Branch | File |".
    labels = [*labels_above(context), context.before.rpartition(":")[0]]
    cells = (context.words(cell) for label in labels for cell in label.split("|"))
    return any(cell.without(Cue.THIS_REPOSITORY).ends_with(cue) for cell in cells)


def _main_clause(context: MentionContext) -> list[Words]:
    """Returns the parts of a sentence, less its subordinate clauses if it is in the present.

    In "When a payment was declined, X schedules a retry", "was" says nothing about X.
    """
    *earlier, before = context.before.split(",")
    parts = [context.words(part) for part in (*earlier, *context.after.split(","))]
    main = [context.words(before), *(part.up_to(Cue.SUBORDINATOR) for part in parts)]
    return main if _is_present(context, main) else [context.sentence_words]


def is_in_the_present_tense(context: MentionContext) -> bool:
    """Whether the main clause says how things are, and not what happened."""
    main = _main_clause(context)
    return _is_present(context, main) and not any(part.has(Cue.PAST) for part in main)


def _is_present(context: MentionContext, parts: list[Words]) -> bool:
    is_followed_by_a_verb = context.language == "en" and re.match(r" [a-z]{2,}s\b", context.after)
    return bool(is_followed_by_a_verb) or any(part.has(Cue.PRESENT) for part in parts)


def labels_above(context: MentionContext) -> list[str]:
    """Returns the headings, lead-ins, table header and parent items of a mention, nearest last."""
    document = context.document
    outline = document.outline
    number = document.position(context.mention.start)[0] - 1
    block = outline.owners[number]
    labels = []
    for outer in [*outline.context(block), block]:
        if outer.head_stop <= number and outer.kind is not Kind.ROOT:
            head = " ".join(outline.head(outer))[-_LONGEST_LABEL:]
            if outer.kind is not Kind.LEAD_IN:
                labels.append(head)
            elif ends_with_colon(head) or head.endswith("**"):
                labels.append(head.rpartition(". ")[2])
    return labels


def _is_quoted(context: MentionContext, labels: list[str]) -> bool:
    """Whether the words are those of a person or a program, and not the note's own."""
    document, start = context.document, context.mention.start
    for fence in document.markdown.fences:
        if fence.start <= start < fence.end:
            nearby = document.text[max(fence.start, start - 1000) : min(fence.end, start + 1000)]
            return _SIGN_OF_OUTPUT.search(nearby) is not None
    opening = start < document.body_offset and _YAML_STRING.match(context.paragraph)
    for quotation in _QUOTATION.finditer(context.paragraph, opening.end() if opening else 0):
        is_around = quotation.start() < start - context.paragraph_start < quotation.end()
        if is_around and quotation[0][1:-1].strip("`").replace(context.mention.text, "").count(" "):
            return True
    lead_in = labels[-1] if labels and ends_with_colon(labels[-1]) else ""
    if _BLOCK_QUOTE.match(context.line_before):
        quote = _BLOCK_QUOTE.search(context.paragraph)
        first = quote[1] if quote else ""
        # The note's own aside opens with "**Note:**", "[!TIP]" or "See".
        is_an_aside = context.words(first).starts_with(Cue.CALLOUT, Cue.POINTER)
        if not (is_an_aside or _MARK_OF_A_CALLOUT.match(first)):
            return True
    if context.words(f"{lead_in} {context.before}").up_to(Cue.SUBORDINATOR).has(Cue.SAYS):
        return True
    return context.words(f"{lead_in} {context.sentence}").has(Cue.REPORTED)


def _is_of_another_time(context: MentionContext, labels: list[str]) -> bool:
    lead_ins = [context.words(label) for label in labels[-1:] if ends_with_colon(label)]
    if any(words.has(Cue.UNTIL) for words in (*lead_ins, *_main_clause(context))):
        return True
    texts = (f"{context.before} _ {context.after}", *labels)
    return tells_of_work_done(context) or any(map(_OWN_VERSION.search, texts))


def _is_rejected(context: MentionContext, labels: list[str]) -> bool:
    """Whether a label has a verdict, or the clause opens or closes with one.

    In the middle of a clause, as in "a wrong total", a verdict is about something else.
    """
    for words in map(context.words, labels):
        if words.has(Cue.REJECTED) or words.ends_with(Cue.SHUNNED):
            return True
    opening = context.words(context.before.partition(":")[0])
    if opening.starts_with(Cue.REJECTED) or opening.ends_with(Cue.REJECTED):
        return True
    if context.words(context.after).starts_with(Cue.REJECTED):
        return True
    return context.before.count("~~") % 2 == 1 or any(map(is_retired_label, labels))


def _is_about_the_name(context: MentionContext, old: str, new: str) -> bool:
    words = context.sentence_words
    if posixpath.basename(old) != posixpath.basename(new) and words.has(Cue.NAME):
        return True
    old_type, new_type = posixpath.splitext(old)[1], posixpath.splitext(new)[1]
    names = _NAME.findall(f"{context.before} {context.after}")
    # A file is converted for what its old type lacked, so "has no" and "is still" may end with it.
    is_wanting = context.words(context.after).has(Cue.DENIAL, Cue.STILL)
    return old_type != new_type and (words.has(Cue.FILE_TYPE) or old_type in names or is_wanting)


def _is_about_the_place(
    context: MentionContext, labels: list[str], old: str, new: str, stays: Callable[[str], bool]
) -> bool:
    """Whether it relates the file to a folder that it left or entered, or to what stayed there."""
    folder = posixpath.dirname(old)
    if folder == posixpath.dirname(new):
        return False
    old_folders, new_folders = set(folders_above(old)), set(folders_above(new))
    rest = f"{context.before} {context.after}".replace("\\", "/")
    if _names_a_folder(context, rest, new_folders - old_folders):
        return True
    left = set(filter(stays, old_folders - new_folders))
    words = context.sentence_words
    # The sentences around count too, unless this one only says where to look.
    only_points = context.words(context.before).ends_with(Cue.POINTER)
    scene = rest if only_points else context.paragraph.replace(context.mention.text, " ")
    if _names_a_folder(context, " ".join([*labels, scene.replace("\\", "/")]), left):
        return True
    if left and not words.has(Cue.NEARBY) and _may_hold_by_its_folder(context, rest):
        return True
    if not folder:  # So much is in the root that a file there is no neighbour in particular.
        return words.has(Cue.NEARBY, Cue.AT_THE_ROOT)
    if words.has(Cue.NEARBY):
        siblings = _siblings(rest, folder) - {old}
        is_one_named = any(path in rest for path in siblings)
        return any(map(stays, siblings)) or (stays(folder) and not is_one_named)
    before, after = _CLAUSE_END.split(context.before)[-1], _CLAUSE_END.split(context.after)[0]
    mention = context.sentence.removeprefix(context.before).removesuffix(context.after)
    if _PLAIN_LIST.fullmatch(_FILE_OR_ASIDE.sub("\0", before + mention + after)):
        return False
    return any(map(stays, _siblings(f"{before} {after}", folder) - {old}))


def _may_hold_by_its_folder(context: MentionContext, rest: str) -> bool:
    """Whether it speaks of a folder without naming it, or of a class that a folder may define."""
    if context.sentence_words.has(Cue.BY_PLACE):
        return True
    if context.words(context.before).ends_with(Cue.ONE_OF_MANY):
        return True
    is_a_file = "." in posixpath.basename(context.mention.text)[1:]  # Else it is that folder.
    return is_a_file and context.words(_NAMED_FOLDER.sub("`` ", rest)).names_a_place(Cue.FOLDER)


def _names_a_folder(context: MentionContext, text: str, folders: set[str]) -> bool:
    """Whether a text names one of the folders: `src/pay`, `pay/`, "the pay package", "in pay"."""
    for found in _NAME.finditer(text):
        name = found[0].removeprefix("./").strip("/")
        if not any(f"/{folder}".endswith(f"/{name}") for folder in folders):
            continue
        before = text[: found.start()]
        is_a_path = "/" in found[0] or name.startswith(".")
        is_a_place = context.words(before.rstrip().rpartition(" ")[2]).has(Cue.PLACE)
        is_a_folder = is_a_path or is_a_place or _SORT_OF_FOLDER.match(text, found.end())
        if is_a_folder and not before.endswith("~"):
            return True
    return False


def _siblings(text: str, folder: str) -> set[str]:
    """Returns the paths directly in a folder that the text may name, in full or in short."""
    paths = set()
    for written in _NAME.findall(text):
        parent, name = posixpath.split(written.removeprefix("./").rstrip("/"))
        is_in_it = not parent or f"/{folder}".endswith(f"/{parent}")
        if is_in_it and name.strip(".") and re.search("[./]", written):
            paths.add(f"{folder}/{name}")
    return paths

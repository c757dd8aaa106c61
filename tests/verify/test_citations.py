"""Layout breaks no citation, and any edit of the cited text does."""

import tempfile

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from memguard.verify.citations import Source
from tests.support import Repo, sample_size
from tests.verify.shop import confirm, due


def survives(before, line, after):
    first, last = line if isinstance(line, tuple) else (line, line)
    source = Source(before.encode())
    citation = source.cite("a", source.span_of(range(first - 1, last)))
    return Source(after.encode()).find(citation) is not None


@pytest.mark.parametrize(
    ("before", "line", "after"),
    [
        ("f(a, b=1)\n", 1, "f(\n    a,\n    b = 1,\n)\n"),
        ("f(\n    a,\n    timeout=15,\n)\n", 3, "f(a, timeout=15)\n"),
        ("f(\n    a,\n    timeout=15,\n)\n", 3, "f(\n    a,\n    timeout=15,\n    b,\n)\n"),
        ("x = [\n  1\n]\n", 2, "x = [\n  1,\n  2\n]\n"),
        ("total = a + b\n", 1, "total = (\n    a\n    + b\n)\n"),
        ("pair = (a, b)\n", 1, "pair = (\n    a,\n    b,\n)\n"),
        ("if a and b:\n    go()\n", 1, "if (\n    a\n    and b\n):\n    go()\n"),
        ("from a import b, c\n", 1, "from a import (\n    b,\n    c,\n)\n"),
        ("const a = 'x'\n", 1, 'const a = "x";\n'),
        ("if a:\n  b(c)\nd()\n", (1, 3), "try:\n\tif a:\n\t\tb(\n\t\t\tc,\n\t\t)\n\td()\n"),
        ("a = 1\n#define N 3\n", 2, "b = 1\n#define N 3\n"),
        ("a:\n- b\nc: 1\n", (1, 3), "a:\n  - b\nc: 1\n"),
        ("if a and b:\n  go()\n", 2, "if (\n  a\n  and b\n):\n  go()\n"),
        ("get(u)\n  .timeout(15)\n  .send();\n", 2, "get(u).timeout(15).send();\n"),
        ("if (a) { b(); }\n", 1, "if (a) {\n  b();\n}\n"),
        ("cc -O2 main.c\n", 1, "cc -O2 \\\n  main.c\n"),
        ("a = 1\nb = 2\n", 1, "\ufeffa\t= 1\r\nb = 2"),
        ("def a():\n    return True\n", 2, "def a():\n  try:\n    return True\n"),
        ("def a():\n  if b:\n    c()\n", 3, "def a():\n\tif b:  # why\n\t\tc()\n"),
        ("if (a) {\n} else if (b) {\n c()\n}\n", 3, "if (a) {\n} else if (\n b\n) {\n c()\n}\n"),
        (
            "def a():\n  return 1\ndef b():\n  return 1\n",
            2,
            "def a():\n  return 1\ndef b():\n  x\n",
        ),
    ],
)
def test_layout_is_no_change(before, line, after):
    assert survives(before, line, after)


@pytest.mark.parametrize(
    ("before", "line", "after"),
    [
        ("timeout = 15\n", 1, "timeout = 150\n"),
        ("timeout = 15\n", 1, "timeout = 15 * 60\n"),
        ("timeout = 15\n", 1, "# timeout = 15\n"),
        ("f(\n    15,\n)\n", 2, "f(\n    max(15, x),\n)\n"),
        ('sep = ", "\n', 1, 'sep = ","\n'),
        ("echo '$HOME'\n", 1, 'echo "$HOME"\n'),
        ("if a:\n  b()\n  c()\n", (1, 3), "if a:\n  b()\nc()\n"),
        ("if a:\n  b()\nc()\n", (1, 3), "if a:\n  b()\n  c()\n"),
        ("a:\n  x: 1\n  tls: true\n", (1, 3), "a:\n  x: 1\ntls: true\n"),
        ("rm -r $DIR/build\n", 1, "rm -r $DIR /build\n"),
        ("push --force\n", 1, "push -- force\n"),
        ("[dev]\non = 1\n[prod]\non = 0\n", 4, "[dev]\non = 0\n[prod]\non = 1\n"),
        ("a:\n db:\n  n: 5\nb:\n db:\n  n: 9\n", 6, "a:\n db:\n  n: 9\nb:\n db:\n  n: 7\n"),
        ("func (s S) A() {\n x()\n}\n", 2, "func (s S) A() {\n}\nfunc (s S) B() {\n x()\n}\n"),
        ("f((1,))\n", 1, "f((1))\n"),
        ("x = (a + b) * c\n", 1, "x = a + b * c\n"),
        ("x = a == (b or c)\n", 1, "x = a == b or c\n"),
        (
            "def a():\n  return 1\ndef b():\n  return 1\n",
            2,
            "def a():\n  x\ndef b():\n  return 1\n",
        ),
        ("def a():\n  return 1\ndef b():\n  return 1\n", 2, "def b():\n  return 1\n"),
        ("def a(x):\n  return 1\n", 2, "def a(x):\n  return 2\ndef b(x):\n  return 1\n"),
    ],
)
def test_an_edit_is_a_change(before, line, after):
    assert not survives(before, line, after)


@pytest.mark.parametrize(
    "code",
    [
        "def f(p):\n  if p.prod:\n    ONE\n  elif p.dev:\n    TWO\n",
        "if (\n  prod\n):\n  ONE\nif (\n  dev\n):\n  TWO\n",
        "if (prod) {\n  ONE\n}\nif (!prod) {\n  TWO\n}\n",
        "if (prod) {\n  ONE\n} else {\n  TWO\n}\n",
        'app.get("/a", () => {\n  ONE\n});\napp.get("/b", () => {\n  TWO\n});\n',
        "func (a *Prod) N() {\n\tONE\n}\nfunc (a *Dev) N() {\n\tTWO\n}\n",
        "def f(x):\n  ONE\n  if x:\n    TWO\n",
        "def f(x):\n  with lock:\n    ONE\n  TWO\n",
    ],
    ids=range(8),
)
def test_a_line_that_moves_to_another_branch(repo, code):
    def filled(one, two):
        return {"code": code.replace("ONE", one).replace("TWO", two)}

    line = code.partition("ONE")[0].count("\n") + 1
    repo.commit(filled("n = 4", "n = 1") | {"AGENTS.md": "It is four.\n"})
    confirm(repo, f"1=code:{line}", path="AGENTS.md")
    repo.commit()
    repo.stage(filled("n = 1", "n = 4"))
    assert "AGENTS.md:1: advice[evidence-changed]" in repo.run("check", "--staged").out
    repo.commit()
    assert due(repo) == {"AGENTS.md": ("evidence-changed", [1])}


# Few kinds of line, so that the cited one often has twins in its own file and in others.
CALLS = st.sampled_from([("post", "card", "timeout=15"), ("log", "'paid'"), ("done", "True")])
STEPS = st.sampled_from(["shift", "indent", "wrap", "crlf", "rename", "move", "twin"])


class Project:
    """Files of functions, which are laid out anew after each step. `cited` is in `home`."""

    def __init__(self, bodies):
        self.cited, *others = ([f"f{number}", *body] for number, body in enumerate(bodies))
        self.files = {"a.py": [others[0], self.cited], "b.py": others[1:]}
        self.home, self.indent, self.ending, self.is_wrapped = "a.py", "    ", "\n", False

    def step(self, kind, number):
        if kind == "shift":
            self.files[self.home].insert(0, [f"new{number}", ("start", str(number))])
        elif kind == "twin":
            self.files[self.home].append([f"twin{number}", *self.cited[1:]])
        elif kind == "indent":
            self.indent = " " * (number + 1)
        elif kind == "wrap":
            self.is_wrapped = not self.is_wrapped
        elif kind == "crlf":
            self.ending = "\r\n"
        else:
            old, self.home = self.home, f"src/{kind}{number}.py"
            if kind == "rename":
                self.files[self.home], self.files[old] = self.files[old], None
            else:
                self.files[old].remove(self.cited)
                self.files[self.home] = [self.cited]

    def contents(self):
        texts = {path: self.text(functions) for path, functions in self.files.items()}
        self.files = {path: own for path, own in self.files.items() if own is not None}
        return texts

    def text(self, functions):
        lines = []
        for name, *calls in functions or ():
            lines.append(f"def {name}():")
            for callee, *arguments in calls:
                wrapped = [f"{callee}(", *(f"{self.indent}{one}," for one in arguments), ")"]
                call = wrapped if self.is_wrapped else [f"{callee}({', '.join(arguments)})"]
                lines += [self.indent + line for line in call]
        return None if functions is None else self.ending.join([*lines, ""])


@settings(max_examples=sample_size(60))
@given(
    st.lists(st.lists(CALLS, min_size=1, max_size=3), min_size=3, max_size=4),
    st.lists(st.tuples(STEPS, st.booleans()), max_size=5),
    st.sampled_from(["argument", "callee", "deletion"]),
)
@example([[("log", "1")]] * 3, [("twin", True)], "deletion")
@example([[("log", "1")]] * 3, [("twin", True), ("move", True)], "argument")
def test_only_an_edit_of_the_cited_text_breaks_a_citation(bodies, steps, edit):
    project = Project(bodies)
    with tempfile.TemporaryDirectory() as scratch:
        repo = Repo.create(f"{scratch}/repo")
        repo.commit(project.contents() | {"AGENTS.md": "It makes this call.\n"})
        assert confirm(repo, f"1=a.py:{len(bodies[1]) + 3}", path="AGENTS.md").status == 0
        repo.commit()
        for number, (kind, is_committed) in enumerate(steps):
            project.step(kind, number)
            (repo.commit if is_committed else repo.stage)(project.contents())
            assert repo.run("check", "--staged").out == ""
        repo.commit()
        assert due(repo) == {}

        callee, *arguments = project.cited[1]
        edited = {"argument": (callee, *arguments, "9"), "callee": (f"re{callee}", *arguments)}
        project.cited[1:2] = [edited[edit]] if edit in edited else []
        repo.stage(project.contents())
        assert "evidence-changed" in repo.run("check", "--staged").out
        repo.commit()
        assert due(repo) == {"AGENTS.md": ("evidence-changed", [1])}

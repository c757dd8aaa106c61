"""An edit of YAML changes one place, and keeps every other byte."""

import pytest

from memguard.markdown.front_matter import FrontMatter


def edited(text, method, keys, value):
    result = getattr(FrontMatter(text.split("\n")), method)(tuple(keys.split(".")), value)
    return result and "\n".join(result.block)


@pytest.mark.parametrize(
    ("before", "keys", "value", "after"),
    [
        ("a:   null # x\nb: [x,y]", "c", "no", 'a:   null # x\nb: [x,y]\nc: "no"'),
        ("a: old  # why\nb: True", "a", "x: y", 'a: "x: y"  # why\nb: True'),
        ("a: # why\nb: 1", "a", "new", "a: new # why\nb: 1"),
        ("a: >- # why\n  one\n\n  two\n\nb: 1", "a", "new", "a: new # why\n\nb: 1"),
        ("a: one\n  two\nb: 1", "a", "né 🔥", "a: né 🔥\nb: 1"),
        (
            "a: 🔥\nb:\n    c: 1\nd: 2",
            "b.e.f",
            "x",
            "a: 🔥\nb:\n    c: 1\n    e:\n      f: x\nd: 2",
        ),
        ("a: # why\nb: 1", "a.c", "x", "a: # why\n  c: x\nb: 1"),
        ("a: { b: 1 }", "a.c", "x, y", "a: { b: 1, c: 'x, y' }"),
        ("description: fix #12", "description", "new", "description: new"),
        ("description: a: b\nname: c", "description", "new", "description: new\nname: c"),
        ("a: text", "a.b", "x", None),
        ("a: [", "b", "x", None),
    ],
)
def test_set(before, keys, value, after):
    assert edited(before, "set", keys, value) == after


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("b: 1", "b: 1\na: [new]"),
        ("a: old # why", "a: [old, new] # why"),
        ("a: [] # why", "a: [new] # why"),
        ("a: [x,y]", "a: [x,y, new]"),
        ("a:\n- x\n# Next.\nb: 1", "a:\n- x\n- new\n# Next.\nb: 1"),
        ("a:\n    - x # why", "a:\n    - x # why\n    - new"),
        ("a:\n  b: 1", None),
    ],
)
def test_append(before, after):
    assert edited(before, "append", "a", "new") == after

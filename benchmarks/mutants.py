"""A seeded sample of small faults in memguard's source, made by cosmic-ray's operators."""

import ast
import difflib
import random
from typing import NamedTuple

from cosmic_ray import plugins
from cosmic_ray.ast import ast_nodes, get_ast
from cosmic_ray.mutating import mutate_code

FOLDERS = ("engine", "git", "edit", "stale")


class Mutant(NamedTuple):
    path: str
    line: int
    old: list  # The lines that it replaces.
    new: list

    def find_in(self, source):
        """The line at which it fits today, the nearest to where it was made, or None."""
        lines = source.split("\n")
        fitting = [
            place + 1
            for place in range(len(lines))
            if lines[place : place + len(self.old)] == self.old
        ]
        return min(fitting, key=lambda line: abs(line - self.line), default=None)

    def applied_to(self, source):
        lines = source.split("\n")
        lines[self.line - 1 : self.line - 1 + len(self.old)] = self.new
        return "\n".join(lines)

    def __str__(self):
        old = [f"  - {line.strip()}" for line in self.old]
        new = [f"  + {line.strip()}" for line in self.new]
        return "\n".join([f"{self.path}:{self.line}", *old, *new])


def sample(root, folders, count, seed):
    """Each place is as likely as any other, although `+` has eleven mutants and `and` has one."""
    classes = map(plugins.get_operator, sorted(plugins.operator_names()))
    operators = [operator() for operator in classes if not operator.arguments()]
    sources, nodes, places = {}, {}, []
    for folder in folders:
        for file in sorted((root / "memguard" / folder).rglob("*.py")):
            path = file.relative_to(root).as_posix()
            sources[path] = file.read_text(encoding="utf-8")
            nodes[path] = list(ast_nodes(get_ast(sources[path])))
            places += [(path, number) for number in range(len(nodes[path]))]
    chance = random.Random(seed)
    chance.shuffle(places)
    mutants = []
    for path, number in places:
        choices = [
            (operator, index)
            for operator in operators
            for index, _ in enumerate(operator.mutation_positions(nodes[path][number]))
        ]
        if not choices:
            continue
        operator, index = chance.choice(choices)
        earlier = sum(len(list(operator.mutation_positions(node))) for node in nodes[path][:number])
        mutated = mutate_code(sources[path], operator, earlier + index)
        if mutated and _changes_behaviour(sources[path], mutated):
            mutants.append(_difference(path, sources[path], mutated))
        if len(mutants) == count:
            break
    return mutants


def _changes_behaviour(source, mutated):
    """A mutant of a type annotation, or one that does not parse, says nothing about the tests."""
    try:
        return _without_annotations(source) != _without_annotations(mutated)
    except SyntaxError:
        return False


def _without_annotations(source):
    tree = ast.parse(source)
    for node in ast.walk(tree):
        for field in ("annotation", "returns"):
            if hasattr(node, field):
                setattr(node, field, None)
    return ast.dump(tree)


def _difference(path, source, mutated):
    old, new = source.split("\n"), mutated.split("\n")
    opcodes = difflib.SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    changes = [opcode for opcode in opcodes if opcode[0] != "equal"]
    _, old_start, _, new_start, _ = changes[0]
    _, _, old_end, _, new_end = changes[-1]
    return Mutant(path, old_start + 1, old[old_start:old_end], new[new_start:new_end])

"""Seeded edits to the code and the memory of a small project."""

import itertools
import json
import posixpath
import re
from collections import Counter

from tests.support import INDEX, STORE, entry, note

_FOLDERS = ("src", "src/oven", "lib/mill", "tools")
_SETTINGS = "config.py"
_GUIDE = "docs/guide.md"  # It is memory only while AGENTS.md imports it.
_OTHER_DOCUMENTS = ("AGENTS.md", "src/CLAUDE.md", ".serena/memories/style.md", _GUIDE)
_MANUAL = "docs/manual.md"
_LOCKS = {"package-lock.json": "pnpm-lock.yaml", "pnpm-lock.yaml": "package-lock.json"}
# For each manifest or document: its start, how it declares a name, and how a note mentions that.
_DECLARERS = {
    "noxfile.py": ("", "@nox.session\ndef {0}(session): ...\n", "`nox -s {0}`"),
    "tox.ini": ("", "[testenv:{0}]\n", "`tox -e {0}`"),
    "build.gradle": ("", "tasks.register('{0}')\n", "`./gradlew {0}`"),
    "pyproject.toml": ("[project.scripts]\n", '{0} = "shop:main"\n', "`{0} --all`"),
    _MANUAL: ("", "## About {0}\n", f'the "About {{0}}" section of `{_MANUAL}`'),
}
_FUNCTION = re.compile(r"def (\w+)\(\):\n.*\n")


def without_renames(faults):
    """A renamed note keeps its number and gains a suffix, so the test can tell it without git."""
    plain = Counter()
    for fault, count in faults.items():
        plain[tuple(part.replace("-renamed", "") for part in fault)] += count
    return plain


class Author:
    def __init__(self, repo, chance):
        self.repo = repo
        self.chance = chance
        self.numbers = itertools.count(1)
        self.things = []  # All that a note could ever name, be it here or gone.
        self.deleted = {}
        self.declared = []

    def start(self):
        files = {"CLAUDE.md": f"@{INDEX}\n", INDEX: "# Memory\n\n", "package.json": "{}"}
        files |= dict.fromkeys(_OTHER_DOCUMENTS, "# Bakery\n\n") | {_SETTINGS: "MOST_TRAYS = 3\n"}
        self.repo.write(files | {"package-lock.json": "{}"})
        for path, (start, _, _) in _DECLARERS.items():
            self.repo.write({path: start})
            self.declare(path)
        for edit in [self.add_module] * 5 + [self.add_script] * 2:
            edit()
        self.repo.commit()
        for _ in range(3):
            self.add_note()
        for path in _OTHER_DOCUMENTS:
            self._append(path, self._line() + self._line())
        self.link_a_module()
        self.write_a_rule()
        self._append(self._note(), "`MOST_TRAYS` is 3.\n\n")
        for thing in ["`npm ci`", *self.things[: len(_DECLARERS)]]:
            self._append(self._note(), f"Start with {thing}.\n\n")
        self.repo.commit()

    def work(self):
        """Half of the changes leave the memory alone, as those test a scope hardest."""
        code = [
            *(self.add_module, self.delete_module, self.move_module, self.restore_module),
            *(self.remove_function, self.move_function, self.move_folder),
            *(self.add_script, self.remove_script, self.set_constant),
            *(self.declare, self.undeclare, self.comment_out_function, self.switch_manager),
        ]
        memory = [
            *(self.add_note, self.add_line, self.add_line, self.delete_note, self.rename_note),
            *(self.remove_entry, self.add_unlisted_note, self.link_a_note, self.switch_import),
            *(self.add_instruction, self.link_a_module, self.write_a_rule, self.import_guide),
        ]
        edits = self.chance.choice([code, code + memory * 2])
        for edit in self.chance.choices(edits, k=self.chance.randint(1, 3)):
            edit()

    def add_module(self):
        number = next(self.numbers)
        folder = self.chance.choice(_FOLDERS)
        path = f"{folder}/part_{number}.py"
        names = [f"bake_loaf_{number}", f"knead_dough_{number}"]
        self.repo.write({path: "".join(f"def {name}():\n    return {number}\n" for name in names)})
        module = path.removesuffix(".py").replace("/", ".")
        spellings = [path, posixpath.basename(path), f"{folder}/", module, f"{names[0]}()"]
        self.things += [f"`{spelling}`" for spelling in spellings]
        self.things += [f"{names[1]}()", f"this:\n\n```python\n{names[0]}(1)\n```\n\nDo so"]

    def declare(self, path=None):
        path, name = path or self.chance.choice(list(_DECLARERS)), f"job{next(self.numbers)}"
        _, declaration, mention = _DECLARERS[path]
        self._append(path, declaration.format(name))
        self.declared.append((path, declaration.format(name)))
        self.things.append(mention.format(name))

    def undeclare(self):
        path, declaration = self.chance.choice(self.declared)
        self.repo.write({path: self.repo.read(path).replace(declaration, "")})

    def switch_manager(self):
        lock = next(name for name in _LOCKS if self._files(name))
        self.repo.write({lock: None, _LOCKS[lock]: "{}"})

    def comment_out_function(self):
        path = self._module()
        text = _FUNCTION.sub(r'"""\n\g<0>"""\n', self.repo.read(path), count=1)
        self.repo.write({path: text})

    def delete_module(self):
        path = self._module()
        self.deleted[path] = self.repo.read(path)
        self.repo.write({path: None})

    def restore_module(self):
        if self.deleted:
            self.repo.write(dict([self.deleted.popitem()]))

    def move_module(self):
        path = self._module()
        name = self.chance.choice([posixpath.basename(path), f"part_{next(self.numbers)}.py"])
        self._move(path, f"{self.chance.choice(_FOLDERS)}/{name}")

    def move_folder(self):
        folder = posixpath.dirname(self._module())
        new_folder = f"packages/kit{next(self.numbers)}"
        for path in self._files(f"{folder}/*.py"):
            self._move(path, f"{new_folder}/{posixpath.basename(path)}")

    def remove_function(self):
        path = self._module()
        text = self.repo.read(path)
        function = _FUNCTION.search(text)
        self.repo.write({path: _FUNCTION.sub("", text, count=1)})
        return function[0] if function else ""

    def move_function(self):
        function = self.remove_function()
        self._append(self._module(), function)

    def add_script(self):
        name = f"task{next(self.numbers)}"
        self._write_scripts([*self._scripts(), name])
        self.things.append(f"`npm run {name}`")

    def remove_script(self):
        self._write_scripts(self._scripts()[1:])

    def set_constant(self):
        lines = ["", "MOST_TRAYS = 3\n", "MOST_TRAYS = 5\n"]
        self.repo.write({_SETTINGS: self.chance.choice(lines)})

    def add_instruction(self):
        self._append(self.chance.choice(_OTHER_DOCUMENTS), self._line())

    def link_a_module(self):
        self._append("AGENTS.md", f"Read [module {next(self.numbers)}]({self._module()}).\n\n")

    def write_a_rule(self):
        glob = f"{posixpath.dirname(self._module())}/*.py"
        self.repo.write({".claude/rules/ovens.md": f'---\npaths:\n  - "{glob}"\n---\nMind it.\n'})

    def import_guide(self):
        text, line = self.repo.read("AGENTS.md"), f"@{_GUIDE}\n\n"
        self.repo.write({"AGENTS.md": text.replace(line, "") if line in text else text + line})

    def add_note(self):
        self._append(INDEX, entry(self.add_unlisted_note()))

    def add_unlisted_note(self):
        name = f"topic{next(self.numbers)}"
        body = "".join(self._line() for _ in range(4))
        self.repo.write({f"{STORE}/{name}.md": note(name, body)})
        return name

    def add_line(self):
        self._append(self._note(), self._line())

    def link_a_note(self):
        self._append(self._note(), f"See [the other]({posixpath.basename(self._note())}).\n\n")

    def delete_note(self):
        self.repo.write({self._note(): None})

    def rename_note(self):
        path = self._note()
        new_path = path.replace(".md", "-renamed.md")
        self._move(path, new_path)
        if self.chance.random() < 0.5:
            names = map(posixpath.basename, (path, new_path))
            self.repo.write({INDEX: self.repo.read(INDEX).replace(*names)})

    def remove_entry(self):
        name = posixpath.basename(self._note())
        lines = self.repo.read(INDEX).splitlines(keepends=True)
        self.repo.write({INDEX: "".join(line for line in lines if f"({name})" not in line)})

    def switch_import(self):
        is_imported = "@" in self.repo.read("CLAUDE.md")
        self.repo.write({"CLAUDE.md": "Be brief.\n" if is_imported else f"@{INDEX}\n"})

    def _line(self):
        return f"Use {self.chance.choice(self.things)} for order {next(self.numbers)}.\n\n"

    def _module(self):
        if len(self._files("*/**/*.py")) < 2:
            self.add_module()
        return self.chance.choice(self._files("*/**/*.py"))

    def _note(self):
        if len(self._files(f"{STORE}/topic*.md")) < 2:
            self.add_note()
        return self.chance.choice(self._files(f"{STORE}/topic*.md"))

    def _files(self, pattern):
        root = self.repo.root
        return sorted(file.relative_to(root).as_posix() for file in root.glob(pattern))

    def _scripts(self):
        return list(json.loads(self.repo.read("package.json")).get("scripts", {}))

    def _write_scripts(self, names):
        self.repo.write({"package.json": json.dumps({"scripts": dict.fromkeys(names, "true")})})

    def _append(self, path, text):
        self.repo.write({path: self.repo.read(path) + text})

    def _move(self, path, new_path):
        text = self.repo.read(path)
        self.repo.write({path: None})
        self.repo.write({new_path: text})
        if new_path.endswith(".py"):
            self.things.append(f"`{new_path}`")
